<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.landfall</groupId>
    <artifactId>landfall</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>landfall-bench</artifactId>
  <description>Landfall beside its peers: the benchmarks, and the test with Spark. Not shipped.</description>

  <properties>
    <!-- A plain build leaves this module out, so the slow profile runs its quick tests too. -->
    <groups/>
  </properties>

  <!-- None of Landfall's modules: Iceberg's Spark runtime clashes with plain Iceberg, so Landfall
       runs as a process, through ./landfall. -->
  <dependencies>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-sql_2.13</artifactId>
      <version>${spark.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.iceberg</groupId>
      <artifactId>iceberg-spark-runtime-4.1_2.13</artifactId>
      <version>${iceberg.version}</version>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>org.xerial</groupId>
      <artifactId>sqlite-jdbc</artifactId>
      <version>3.54.1.0</version>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <argLine>-Xmx1g -XX:+UseSerialGC -XX:TieredStopAtLevel=1 "@${project.basedir}/spark.options"</argLine>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
