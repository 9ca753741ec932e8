<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.streamgauge</groupId>
    <artifactId>streamgauge-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>streamgauge-launcher-rocm</artifactId>
  <name>Streamgauge for ROCm</name>
  <description>AMD GPUs: devices, AITER settings, amd-smi and rocm-smi.</description>

  <dependencies>
    <dependency>
      <groupId>dev.streamgauge</groupId>
      <artifactId>streamgauge-core</artifactId>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.jr</groupId>
      <artifactId>jackson-jr-objects</artifactId>
      <version>2.23.0</version>
    </dependency>
  </dependencies>

  <profiles>
    <profile>
      <!-- Core's stand-in engine. A build that skips compiling tests does not make its jar. -->
      <id>stand-ins</id>
      <activation>
        <property>
          <name>!maven.test.skip</name>
        </property>
      </activation>
      <dependencies>
        <dependency>
          <groupId>dev.streamgauge</groupId>
          <artifactId>streamgauge-core</artifactId>
          <version>${project.version}</version>
          <type>test-jar</type>
          <scope>test</scope>
        </dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
