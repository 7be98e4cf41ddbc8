<?xml version="1.0" encoding="UTF-8"?>
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>kafka</id>
  <formats>
    <format>tar.gz</format>
  </formats>
  <includeBaseDirectory>false</includeBaseDirectory>
  <fileSets>
    <fileSet>
      <directory>../varve-kafka/target/jars</directory>
      <outputDirectory>kafka</outputDirectory>
    </fileSet>
  </fileSets>
</assembly>
