<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.streamgauge</groupId>
    <artifactId>streamgauge-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>streamgauge-examples</artifactId>
  <description>Numbered programs, one lesson each, that the build runs.</description>

  <properties>
    <maven.javadoc.skip>true</maven.javadoc.skip>
    <maven.source.skip>true</maven.source.skip>
    <maven.deploy.skip>true</maven.deploy.skip>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.streamgauge</groupId>
      <artifactId>streamgauge-core</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.streamgauge</groupId>
      <artifactId>streamgauge-launcher-rocm</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.streamgauge</groupId>
      <artifactId>streamgauge-launcher-cuda</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.streamgauge</groupId>
      <artifactId>streamgauge-toolkit</artifactId>
    </dependency>
    <dependency>
      <!-- The manual's Testcontainers launcher is compiled, and never run. -->
      <groupId>org.testcontainers</groupId>
      <artifactId>testcontainers</artifactId>
      <version>2.0.5</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <profiles>
    <profile>
      <!-- mvn -q -pl examples -am compile -Dquick -Dexample=Example06Sweep -->
      <id>example</id>
      <activation>
        <property>
          <name>example</name>
        </property>
      </activation>
      <build>
        <plugins>
          <plugin>
            <groupId>org.codehaus.mojo</groupId>
            <artifactId>exec-maven-plugin</artifactId>
            <version>3.6.4</version>
            <executions>
              <execution>
                <phase>compile</phase>
                <goals>
                  <goal>exec</goal>
                </goals>
                <configuration>
                  <executable>${java.home}/bin/java</executable>
                  <arguments>
                    <argument>-classpath</argument>
                    <classpath />
                    <argument>dev.streamgauge.examples.${example}</argument>
                  </arguments>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
