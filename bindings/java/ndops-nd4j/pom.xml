<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.ndops</groupId>
    <artifactId>ndops-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>ndops-nd4j</artifactId>
  <description>A backend that runs ND4J and Deeplearning4j on ndops</description>

  <dependencies>
    <dependency>
      <groupId>org.ndops</groupId>
      <artifactId>ndops</artifactId>
      <version>${project.version}</version>
    </dependency>
    <!-- Without a classifier, this is the Java half of ND4J's CPU backend alone. -->
    <dependency>
      <groupId>org.nd4j</groupId>
      <artifactId>nd4j-native</artifactId>
      <version>1.0.0-M2.1</version>
      <exclusions>
        <!-- It depends on its own native jar. -->
        <exclusion>
          <groupId>org.nd4j</groupId>
          <artifactId>nd4j-native</artifactId>
        </exclusion>
        <exclusion>
          <groupId>org.nd4j</groupId>
          <artifactId>nd4j-native-preset</artifactId>
        </exclusion>
        <exclusion>
          <groupId>org.bytedeco</groupId>
          <artifactId>openblas</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <!-- JavaCPP's own native code, which ND4J's buffers use. -->
    <dependency>
      <groupId>org.bytedeco</groupId>
      <artifactId>javacpp</artifactId>
      <version>1.5.7</version>
      <classifier>linux-x86_64</classifier>
    </dependency>
  </dependencies>

  <build>
    <resources>
      <resource>
        <directory>src/main/resources</directory>
      </resource>
      <resource>
        <directory>${ndops.root}</directory>
        <includes>
          <include>LICENSE</include>
        </includes>
        <targetPath>META-INF</targetPath>
      </resource>
    </resources>
    <plugins>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>build-helper-maven-plugin</artifactId>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <argLine>-Xmx256m -Dorg.bytedeco.javacpp.maxphysicalbytes=1500m</argLine>
          <environmentVariables>
            <NDOPS_NUM_THREADS>3</NDOPS_NUM_THREADS>
          </environmentVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
