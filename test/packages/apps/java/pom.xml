<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>example</groupId>
  <artifactId>app</artifactId>
  <version>1</version>

  <properties>
    <maven.compiler.source>17</maven.compiler.source>
    <maven.compiler.target>17</maven.compiler.target>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
  </properties>

  <repositories>
    <repository>
      <id>built</id>
      <url>${guard.repository}</url>
    </repository>
  </repositories>

  <dependencies>
    <dependency>
      <groupId>io.github.cdk-quota-guard</groupId>
      <artifactId>cdk-quota-guard</artifactId>
      <version>${guard.version}</version>
    </dependency>
  </dependencies>
</project>
