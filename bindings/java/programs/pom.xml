<?xml version="1.0" encoding="UTF-8"?>
<!--
  Programs that know only ND4J and Deeplearning4j. Tests and benchmarks copy this project out of the checkout, and
  run it with the profile `stock` or `ndops`. The program in onnx/ is no part of it, and needs only ndops's own jar.
-->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>programs</groupId>
  <artifactId>programs</artifactId>
  <version>1</version>

  <properties>
    <nd4j.version>1.0.0-M2.1</nd4j.version>
    <sources>src/main/java</sources>
    <maven.compiler.release>8</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>org.nd4j</groupId>
        <artifactId>nd4j-native</artifactId>
        <version>${nd4j.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <groupId>org.deeplearning4j</groupId>
      <artifactId>deeplearning4j-nn</artifactId>
      <version>${nd4j.version}</version>
    </dependency>
    <dependency>
      <groupId>org.deeplearning4j</groupId>
      <artifactId>deeplearning4j-nlp</artifactId>
      <version>${nd4j.version}</version>
      <!-- The image loaders bring OpenCV, and with it an OpenBLAS. -->
      <exclusions>
        <exclusion>
          <groupId>org.datavec</groupId>
          <artifactId>datavec-data-image</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>

  <profiles>
    <profile>
      <id>ndops</id>
      <dependencies>
        <dependency>
          <groupId>org.ndops</groupId>
          <artifactId>ndops-nd4j</artifactId>
          <version>0.1.0</version>
        </dependency>
      </dependencies>
    </profile>

    <!-- What nd4j-native-platform brings, for this platform alone. -->
    <profile>
      <id>stock</id>
      <properties>
        <nd4j.classifier>linux-x86_64</nd4j.classifier>
      </properties>
      <dependencies>
        <dependency>
          <groupId>org.nd4j</groupId>
          <artifactId>nd4j-native</artifactId>
        </dependency>
        <dependency>
          <groupId>org.nd4j</groupId>
          <artifactId>nd4j-native</artifactId>
          <version>${nd4j.version}</version>
          <classifier>${nd4j.classifier}</classifier>
        </dependency>
        <dependency>
          <groupId>org.bytedeco</groupId>
          <artifactId>openblas</artifactId>
          <version>0.3.19-1.5.7</version>
          <classifier>linux-x86_64</classifier>
        </dependency>
        <dependency>
          <groupId>org.bytedeco</groupId>
          <artifactId>javacpp</artifactId>
          <version>1.5.7</version>
          <classifier>linux-x86_64</classifier>
        </dependency>
      </dependencies>
    </profile>

    <profile>
      <id>spark</id>
      <properties>
        <sources>src</sources>
      </properties>
      <dependencies>
        <dependency>
          <groupId>org.deeplearning4j</groupId>
          <artifactId>dl4j-spark_2.12</artifactId>
          <version>${nd4j.version}</version>
        </dependency>
        <dependency>
          <groupId>org.apache.spark</groupId>
          <artifactId>spark-core_2.12</artifactId>
          <version>3.3.0</version>
        </dependency>
        <!-- Spark's own version. Deeplearning4j asks for an older one, which fails on Java 17. -->
        <dependency>
          <groupId>org.scala-lang</groupId>
          <artifactId>scala-library</artifactId>
          <version>2.12.15</version>
        </dependency>
      </dependencies>
    </profile>
  </profiles>

  <build>
    <sourceDirectory>${sources}</sourceDirectory>
    <plugins>
      <plugin>
        <artifactId>maven-resources-plugin</artifactId>
        <version>3.3.1</version>
      </plugin>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.14.1</version>
        <configuration>
          <compilerArgs>
            <arg>-Xlint:all,-options,-classfile,-path</arg>
            <arg>-proc:none</arg>
            <arg>-Werror</arg>
          </compilerArgs>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.8.1</version>
      </plugin>
    </plugins>
  </build>
</project>
