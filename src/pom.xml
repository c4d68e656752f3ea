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
  <artifactId>landfall-distribution</artifactId>
  <packaging>pom</packaging>
  <description>The runnable layout: bin/landfall and lib/.</description>

  <dependencies>
    <dependency>
      <groupId>dev.landfall</groupId>
      <artifactId>landfall-daemon</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <version>3.6.4</version>
        <executions>
          <execution>
            <id>assemble</id>
            <phase>package</phase>
            <goals>
              <goal>exec</goal>
            </goals>
            <configuration>
              <executable>sh</executable>
              <arguments>
                <argument>${project.basedir}/assemble</argument>
                <argument>${project.build.directory}/landfall</argument>
                <classpath/>
              </arguments>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- The licence notices of the jars, for src/package. A profile, so that ./landfall needs neither plugin. -->
    <profile>
      <id>notices</id>
      <build>
        <plugins>
          <plugin>
            <groupId>org.codehaus.mojo</groupId>
            <artifactId>license-maven-plugin</artifactId>
            <!-- The last that runs on Maven 3.8. -->
            <version>2.7.1</version>
            <executions>
              <execution>
                <id>list-licences</id>
                <phase>compile</phase>
                <goals>
                  <goal>add-third-party</goal>
                </goals>
                <configuration>
                  <acceptPomPackaging>true</acceptPomPackaging>
                  <includedScopes>compile,runtime</includedScopes>
                  <excludedGroups>dev\.landfall</excludedGroups>
                  <failOnMissing>true</failOnMissing>
                  <force>true</force>
                  <fileTemplate>${project.basedir}/third-party.ftl</fileTemplate>
                  <outputDirectory>${project.build.directory}/licenses</outputDirectory>
                </configuration>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <artifactId>maven-dependency-plugin</artifactId>
            <executions>
              <execution>
                <id>unpack-notices</id>
                <phase>compile</phase>
                <goals>
                  <goal>unpack-dependencies</goal>
                </goals>
                <configuration>
                  <includeScope>runtime</includeScope>
                  <includeTypes>jar</includeTypes>
                  <excludeGroupIds>dev.landfall</excludeGroupIds>
                  <includes>%regex[(?i).*(licen[cs]e|notice|copying|copyright).*]</includes>
                  <excludes>**/*.class</excludes>
                  <useSubDirectoryPerArtifact>true</useSubDirectoryPerArtifact>
                  <overWriteReleases>true</overWriteReleases>
                  <outputDirectory>${project.build.directory}/licenses</outputDirectory>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
