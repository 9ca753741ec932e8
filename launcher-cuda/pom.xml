<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.streamgauge</groupId>
    <artifactId>streamgauge-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>streamgauge-launcher-cuda</artifactId>
  <name>Streamgauge for CUDA</name>
  <description>NVIDIA GPUs: devices, nvidia-smi and TensorRT-LLM.</description>

  <dependencies>
    <dependency>
      <groupId>dev.streamgauge</groupId>
      <artifactId>streamgauge-core</artifactId>
    </dependency>
    <dependency>
      <groupId>org.snakeyaml</groupId>
      <artifactId>snakeyaml-engine</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <environmentVariables>
            <!-- As inside a Slurm step. TensorRT-LLM must not inherit these. -->
            <SLURM_PROCID>0</SLURM_PROCID>
            <PMI_RANK>0</PMI_RANK>
            <PMIX_RANK>0</PMIX_RANK>
            <OMPI_COMM_WORLD_RANK>0</OMPI_COMM_WORLD_RANK>
          </environmentVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>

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
