<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>dev.agentbridge</groupId>
  <artifactId>agent-bridge</artifactId>
  <version>0.2.0</version>

  <name>agent-bridge</name>
  <description>Lets coding agents hand work to each other.</description>
  <licenses>
    <license>
      <name>MIT</name>
    </license>
  </licenses>

  <properties>
    <maven.compiler.release>17</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <!-- The same source gives the same jar, so installing twice changes nothing. -->
    <project.build.outputTimestamp>2026-12-25T00:00:00Z</project.build.outputTimestamp>
    <mcp.version>2.2.0</mcp.version>
    <record-builder.version>52</record-builder.version>
    <!-- Classes compiled without the linters must not pass for checked ones. -->
    <classes.name>unchecked-classes</classes.name>
    <!-- One of tomlj's own assertions fails on a broken header, for which users get a proper error. -->
    <test.jvm.flags>-da:org.tomlj... -XX:TieredStopAtLevel=1 -XX:+UseSerialGC --add-opens=jdk.httpserver/sun.net.httpserver=ALL-UNNAMED</test.jvm.flags>
    <test.launch.flag/>
    <!-- Failsafe doesn't heed skipTests by itself. -->
    <skipTests>false</skipTests>
    <skipITs>${skipTests}</skipITs>
    <!-- Profiles switch these steps on by giving them a phase. -->
    <npm.phase>none</npm.phase>
    <old.versions.phase>none</old.versions.phase>
    <harness.phase>none</harness.phase>
    <dist.phase>none</dist.phase>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>com.fasterxml.jackson</groupId>
        <artifactId>jackson-bom</artifactId>
        <version>2.23.1</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
      <dependency>
        <groupId>org.junit</groupId>
        <artifactId>junit-bom</artifactId>
        <version>6.1.3</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
      <!-- The MCP SDK asks for a release candidate. -->
      <dependency>
        <groupId>io.projectreactor</groupId>
        <artifactId>reactor-core</artifactId>
        <version>3.9.1</version>
      </dependency>
      <dependency>
        <groupId>org.slf4j</groupId>
        <artifactId>slf4j-api</artifactId>
        <version>2.0.20</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <groupId>io.modelcontextprotocol.sdk</groupId>
      <artifactId>mcp</artifactId>
      <version>${mcp.version}</version>
      <exclusions>
        <!-- One Jackson in the jar. -->
        <exclusion>
          <groupId>io.modelcontextprotocol.sdk</groupId>
          <artifactId>mcp-json-jackson3</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>io.modelcontextprotocol.sdk</groupId>
      <artifactId>mcp-json-jackson2</artifactId>
      <version>${mcp.version}</version>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
    </dependency>
    <dependency>
      <groupId>org.tomlj</groupId>
      <artifactId>tomlj</artifactId>
      <version>2.2.0</version>
    </dependency>
    <!-- Codex compresses its older conversations with Zstandard. -->
    <dependency>
      <groupId>io.airlift</groupId>
      <artifactId>aircompressor</artifactId>
      <version>2.0.3</version>
    </dependency>
    <!-- Version 3 is for Jackson 3. -->
    <dependency>
      <groupId>com.networknt</groupId>
      <artifactId>json-schema-validator</artifactId>
      <version>2.0.8</version>
      <exclusions>
        <!-- Schemas only ever arrive as JSON. -->
        <exclusion>
          <groupId>com.fasterxml.jackson.dataformat</groupId>
          <artifactId>jackson-dataformat-yaml</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>commons-io</groupId>
      <artifactId>commons-io</artifactId>
      <version>2.22.0</version>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <version>2.0.20</version>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
      <version>4.7.7</version>
    </dependency>
    <!-- Loaded only on Windows. -->
    <dependency>
      <groupId>net.java.dev.jna</groupId>
      <artifactId>jna</artifactId>
      <version>5.19.1</version>
    </dependency>
    <dependency>
      <groupId>org.jspecify</groupId>
      <artifactId>jspecify</artifactId>
      <version>1.0.1</version>
    </dependency>
    <dependency>
      <groupId>io.soabase.record-builder</groupId>
      <artifactId>record-builder-core</artifactId>
      <version>${record-builder.version}</version>
      <scope>provided</scope>
    </dependency>

    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.assertj</groupId>
      <artifactId>assertj-core</artifactId>
      <version>3.27.7</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.awaitility</groupId>
      <artifactId>awaitility</artifactId>
      <version>4.4.1</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <version>1.5.1</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.ow2.asm</groupId>
      <artifactId>asm</artifactId>
      <version>9.11.1</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <finalName>bridge</finalName>
    <outputDirectory>${project.build.directory}/${classes.name}</outputDirectory>
    <testOutputDirectory>${project.build.directory}/test-${classes.name}</testOutputDirectory>
    <resources>
      <resource>
        <directory>src/main/resources</directory>
        <excludes>
          <exclude>**/version.txt</exclude>
        </excludes>
      </resource>
      <resource>
        <directory>src/main/resources</directory>
        <filtering>true</filtering>
        <includes>
          <include>**/version.txt</include>
        </includes>
      </resource>
      <resource>
        <directory>install</directory>
        <targetPath>dev/agentbridge/install</targetPath>
        <excludes>
          <exclude>npm/**</exclude>
          <exclude>tools.sh</exclude>
        </excludes>
      </resource>
    </resources>

    <!-- These versions run on Maven 3.6.3, so the one that Debian or Ubuntu ships is enough. -->
    <plugins>
      <plugin>
        <artifactId>maven-resources-plugin</artifactId>
        <version>3.5.0</version>
      </plugin>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.16.0</version>
        <configuration>
          <compilerArgs>
            <!-- Plain StringBuilder code starts faster than invokedynamic concatenation. -->
            <arg>-XDstringConcat=inline</arg>
          </compilerArgs>
          <annotationProcessorPaths>
            <path>
              <groupId>io.soabase.record-builder</groupId>
              <artifactId>record-builder-processor</artifactId>
              <version>${record-builder.version}</version>
            </path>
          </annotationProcessorPaths>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <version>3.6.1</version>
        <configuration>
          <argLine>${test.jvm.flags} ${test.launch.flag}</argLine>
          <environmentVariables>
            <LC_ALL>C.UTF-8</LC_ALL>
          </environmentVariables>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <version>3.5.1</version>
        <configuration>
          <!-- Otherwise a second build would shade the already shaded jar. -->
          <forceCreation>true</forceCreation>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <version>3.6.2</version>
        <executions>
          <execution>
            <goals>
              <goal>shade</goal>
            </goals>
            <configuration>
              <createDependencyReducedPom>false</createDependencyReducedPom>
              <filters>
                <filter>
                  <artifact>*:*</artifact>
                  <excludes>
                    <exclude>**/module-info.class</exclude>
                    <exclude>META-INF/MANIFEST.MF</exclude>
                    <exclude>META-INF/maven/**</exclude>
                    <exclude>META-INF/versions/**</exclude>
                    <exclude>%regex[com/sun/jna/(?!win32)[^/]+/.*jnidispatch.*]</exclude>
                  </excludes>
                </filter>
              </filters>
              <transformers>
                <transformer implementation="org.apache.maven.plugins.shade.resource.ManifestResourceTransformer">
                  <mainClass>dev.agentbridge.Main</mainClass>
                  <manifestEntries>
                    <!-- Or JDK 24 and later warn of JNA. -->
                    <Enable-Native-Access>ALL-UNNAMED</Enable-Native-Access>
                    <!-- The proxy reads a request's socket to notice that its client has left. -->
                    <Add-Opens>jdk.httpserver/sun.net.httpserver</Add-Opens>
                  </manifestEntries>
                </transformer>
                <transformer implementation="org.apache.maven.plugins.shade.resource.ServicesResourceTransformer"/>
                <transformer implementation="org.apache.maven.plugins.shade.resource.AppendingTransformer">
                  <resource>META-INF/LICENSE</resource>
                </transformer>
                <transformer implementation="org.apache.maven.plugins.shade.resource.AppendingTransformer">
                  <resource>META-INF/NOTICE</resource>
                </transformer>
                <transformer implementation="org.apache.maven.plugins.shade.resource.AppendingTransformer">
                  <resource>META-INF/LICENSE.txt</resource>
                </transformer>
              </transformers>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <version>3.6.1</version>
        <configuration>
          <argLine>${test.jvm.flags} ${test.launch.flag}</argLine>
          <classesDirectory>${project.build.outputDirectory}</classesDirectory>
          <environmentVariables>
            <LC_ALL>C.UTF-8</LC_ALL>
          </environmentVariables>
          <includes>
            <include>**/*IT.java</include>
          </includes>
        </configuration>
        <executions>
          <execution>
            <goals>
              <goal>integration-test</goal>
              <goal>verify</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <version>3.6.4</version>
        <executions>
          <execution>
            <id>npm-install</id>
            <phase>${npm.phase}</phase>
            <goals>
              <goal>exec</goal>
            </goals>
            <configuration>
              <executable>npm</executable>
              <commandlineArgs>install --prefix=target/npm --no-package-lock --no-audit --no-fund ${npm.packages}</commandlineArgs>
            </configuration>
          </execution>
          <!-- The oldest versions that we claim to work with. In one folder with the newest, they would claim their commands. -->
          <execution>
            <id>npm-install-old</id>
            <phase>${old.versions.phase}</phase>
            <goals>
              <goal>exec</goal>
            </goals>
            <configuration>
              <executable>npm</executable>
              <commandlineArgs>install --prefix=target/npm-old --no-package-lock --no-audit --no-fund @openai/codex@0.166.0 @anthropic-ai/claude-code@2.1.326</commandlineArgs>
            </configuration>
          </execution>
          <execution>
            <id>npm-install-oldest-writer</id>
            <phase>${old.versions.phase}</phase>
            <goals>
              <goal>exec</goal>
            </goals>
            <configuration>
              <executable>npm</executable>
              <commandlineArgs>install --prefix=target/npm-oldest-writer --no-package-lock --no-audit --no-fund @openai/codex@0.172.0</commandlineArgs>
            </configuration>
          </execution>
          <execution>
            <id>dist</id>
            <phase>${dist.phase}</phase>
            <goals>
              <goal>exec</goal>
            </goals>
            <configuration>
              <executable>node</executable>
              <arguments>
                <argument>install/npm/pack.mjs</argument>
                <argument>${project.version}</argument>
                <argument>${project.build.directory}/bridge.jar</argument>
                <argument>${project.build.directory}/dist</argument>
                <argument>${java.home}</argument>
              </arguments>
            </configuration>
          </execution>
          <execution>
            <id>harness</id>
            <phase>${harness.phase}</phase>
            <goals>
              <goal>exec</goal>
            </goals>
            <configuration>
              <executable>${java.home}/bin/java</executable>
              <classpathScope>test</classpathScope>
              <commandlineArgs>-classpath %classpath ${harness.arguments}</commandlineArgs>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <groupId>com.diffplug.spotless</groupId>
        <artifactId>spotless-maven-plugin</artifactId>
        <version>3.12.0</version>
        <configuration>
          <java>
            <palantirJavaFormat/>
          </java>
        </configuration>
        <executions>
          <execution>
            <goals>
              <goal>check</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!--
      The tests start git thousands of times, and Java usually starts a program of its own before each. Only Linux can
      do without that, and JDK 25 warns of it. The jar that the tests start keeps the usual way.
    -->
    <profile>
      <id>direct-launch</id>
      <activation>
        <jdk>[17,25)</jdk>
        <os>
          <name>Linux</name>
        </os>
      </activation>
      <properties>
        <test.launch.flag>-Djdk.lang.Process.launchMechanism=VFORK</test.launch.flag>
      </properties>
    </profile>

    <!-- For .ci/run. It makes a build several times slower, and a newer JDK's warning must not stop an install. -->
    <profile>
      <id>lint</id>
      <properties>
        <classes.name>classes</classes.name>
      </properties>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-compiler-plugin</artifactId>
            <configuration>
              <showWarnings>true</showWarnings>
              <failOnWarning>true</failOnWarning>
              <compilerArgs combine.children="append">
                <arg>-Xlint:all,-processing,-serial,-try,-classfile</arg>
                <arg>-XDcompilePolicy=simple</arg>
                <arg>--should-stop=ifError=FLOW</arg>
              </compilerArgs>
              <annotationProcessorPaths combine.children="append">
                <!-- Later versions don't run on JDK 17. -->
                <path>
                  <groupId>com.google.errorprone</groupId>
                  <artifactId>error_prone_core</artifactId>
                  <version>2.42.0</version>
                </path>
                <path>
                  <groupId>com.uber.nullaway</groupId>
                  <artifactId>nullaway</artifactId>
                  <version>0.14.4</version>
                </path>
              </annotationProcessorPaths>
            </configuration>
            <executions>
              <execution>
                <id>default-compile</id>
                <configuration>
                  <compilerArgs combine.children="append">
                    <arg>-Xplugin:ErrorProne -XepExcludedPaths:.*/generated-sources/.* -Xep:NullAway:ERROR -XepOpt:NullAway:AnnotatedPackages=dev.agentbridge</arg>
                  </compilerArgs>
                </configuration>
              </execution>
              <execution>
                <id>default-testCompile</id>
                <configuration>
                  <compilerArgs combine.children="append">
                    <arg>-Xplugin:ErrorProne -Xep:NullAway:OFF -Xep:RequireExplicitNullMarking:OFF -XepOpt:NullAway:AnnotatedPackages=dev.agentbridge</arg>
                  </compilerArgs>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>

    <!-- Writes this platform's npm packages to target/dist. -->
    <profile>
      <id>dist</id>
      <properties>
        <dist.phase>package</dist.phase>
      </properties>
    </profile>

    <!-- Adds the *Interop tests, which run real programs from npm against loopback mocks. -->
    <profile>
      <id>interop</id>
      <properties>
        <dist.phase>package</dist.phase>
        <old.versions.phase>pre-integration-test</old.versions.phase>
        <npm.phase>pre-integration-test</npm.phase>
        <npm.packages>
          @anthropic-ai/claude-code@2.1.358 @anthropic-ai/sdk@1.25.0 @modelcontextprotocol/sdk@1.32.3
          @agentclientprotocol/sdk@2.14.0 acpx@0.19.1 typescript@7.1.2 @types/node@18.19.130 @biomejs/biome@2.6.12
          @openai/codex@0.177.4 @google/gemini-cli@0.72.0
        </npm.packages>
      </properties>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-failsafe-plugin</artifactId>
            <configuration>
              <includes combine.children="append">
                <include>**/*Interop.java</include>
              </includes>
            </configuration>
          </plugin>
        </plugins>
      </build>
    </profile>

    <!-- See docs/testing.md. -->
    <profile>
      <id>bench</id>
      <properties>
        <skipTests>true</skipTests>
        <dist.phase>package</dist.phase>
        <bench.parts/>
        <bench.release/>
        <harness.arguments>"-Dbench.release=${bench.release}" dev.agentbridge.bench.Benchmark ${bench.parts}</harness.arguments>
        <harness.phase>verify</harness.phase>
        <npm.phase>pre-integration-test</npm.phase>
        <npm.packages>@steipete/claude-code-mcp@1.10.12 @anthropic-ai/claude-code@2.1.358</npm.packages>
      </properties>
    </profile>

    <!-- See docs/testing.md. -->
    <profile>
      <id>soak</id>
      <properties>
        <skipTests>true</skipTests>
        <soak.seed>1</soak.seed>
        <soak.calls>2000</soak.calls>
        <harness.arguments>dev.agentbridge.soak.Soak ${soak.seed} ${soak.calls}</harness.arguments>
        <harness.phase>verify</harness.phase>
      </properties>
    </profile>

    <!-- See docs/testing.md. -->
    <profile>
      <id>fuzz</id>
      <properties>
        <skipTests>true</skipTests>
        <fuzz.seconds>120</fuzz.seconds>
        <harness.arguments>dev.agentbridge.fuzz.Fuzz ${fuzz.seconds}</harness.arguments>
        <harness.phase>verify</harness.phase>
      </properties>
      <dependencies>
        <dependency>
          <groupId>com.code-intelligence</groupId>
          <artifactId>jazzer</artifactId>
          <version>0.30.0</version>
          <scope>test</scope>
        </dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
