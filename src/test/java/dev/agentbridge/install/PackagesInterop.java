package dev.agentbridge.install;

import static dev.agentbridge.testing.MockApi.says;
import static dev.agentbridge.testing.MockApi.uses;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.agents.host.Layout;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.testing.CursorStream;
import dev.agentbridge.testing.Jsons;
import dev.agentbridge.testing.McpClient;
import dev.agentbridge.testing.MockApi;
import dev.agentbridge.testing.Packages;
import dev.agentbridge.testing.RealPrograms;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.Sandbox.Finished;
import dev.agentbridge.testing.StandIn;
import dev.agentbridge.testing.Waits;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The ways in which a user gets agent-bridge. {@link InstallInterop} has the lone jar. */
class PackagesInterop {
    private static final Path SOURCE = Path.of("install/npm").toAbsolutePath();
    private static final String ANSWER = "It is in Retry.java.";

    @RegisterExtension
    final Sandbox sandbox = new Sandbox("hé me");

    @Test
    void withoutJavaTheInstallOutlivesNpmsCopyAndAnUninstallLeavesNoRuntime() throws IOException {
        StandIn cursor = sandbox.cursor(CursorStream.answers(ANSWER));
        scriptACallToCursor();
        hideJava();
        sandbox.unset("LC_ALL").set("SHELL", "/bin/bash");

        Finished install = succeed(Packages.install(sandbox), "install", "--allow", "--add-to-path");
        PrivateFiles.deleteTree(Packages.prefix(sandbox));

        assertThat(install.stdout())
                .contains("trained", "Self-test passed.", "Your first answer, from the built-in stand-in");
        claudeReaches(cursor);
        assertThat(succeed("bash", "-lc", "agent-bridge doctor; true").stdout())
                .containsPattern("ok +java .*/runtimes/")
                .containsPattern("ok +launcher");
        Files.delete(layout().launcher());
        sandbox.set("LC_ALL", "C.UTF-8");
        succeed(Path.of("uninstall.sh").toAbsolutePath(), "--purge");
        assertThat(sandbox.state()).doesNotExist();
        assertThat(sandbox.home().resolve(".bashrc")).doesNotExist();
    }

    @Test
    void anUpgradeSparesTheRuntimeOfARunningServerAndTheNextOneRemovesIt() throws IOException {
        sandbox.withoutClassArchive().cursor(CursorStream.answers(ANSWER));
        Path command = Packages.install(sandbox);
        succeed(command, "install", "--no-self-test");
        Path old = PrivateFiles.list(layout().runtimes()).get(0);
        McpClient server = McpClient.start(
                sandbox, sandbox.command(List.of(layout().launcher().toString())), "test-client");
        Files.writeString(platformPackage().resolve("runtime").resolve(PackagedRuntime.ID_FILE), "newer\n");

        assertThat(succeed(command, "install", "--no-self-test").stdout()).contains("kept the old " + old);

        assertThat(server.call("ask_cursor", "task", "Find it.").answer()).isEqualTo(ANSWER);
        assertThat(layout().launcher()).content().contains("runtimes/newer/");
        server.peer().closeStdin();
        Path damaged = Files.writeString(layout().runtimes().resolve("newer/lib/jvm.cfg"), "");
        Waits.until("the old runtime has gone", () -> {
            succeed(command, "install", "--no-self-test");
            return !Files.exists(old);
        });
        assertThat(damaged).isNotEmptyFile();
        assertThat(PrivateFiles.list(layout().runtimes())).hasSize(1);
    }

    @Test
    void theCommandPassesOnInputExitCodesAndSignalsAndNamesTheJarWhereItCannotRun() throws Exception {
        Path gate = sandbox.root().resolve("gate");
        StandIn cursor = sandbox.cursor(
                "case $N in 2 | 3) " + StandIn.waitFor(sandbox.root().resolve("never")) + ";; 4) "
                        + StandIn.waitFor(gate) + ";; esac\n" + CursorStream.answers(ANSWER));
        String command = Packages.install(sandbox).toString();

        assertThat(sandbox.run(sandbox.command(List.of(command, "ask", "cursor", "-")), "Où?")
                        .stdout())
                .isEqualTo(ANSWER + "\n");
        assertThat(cursor.call(1).stdin()).contains("Où?");
        assertThat(run(command, "--nonsense").exitCode()).isEqualTo(2);
        ProcessBuilder ask = sandbox.command(List.of(command, "ask", "cursor", "Wait."));
        Process stopped = sandbox.start(ask);
        long agent = cursor.call(2).pid();
        stopped.toHandle().destroy();
        assertThat(stopped.waitFor()).isNotZero();
        Waits.untilGone(agent);

        Process killed = sandbox.start(ask);
        agent = cursor.call(3).pid();
        killed.toHandle().destroyForcibly();
        Waits.untilGone(agent);

        Process underNohup = sandbox.start(ask);
        cursor.call(4);
        succeed("sh", "-c", "kill -HUP " + underNohup.pid());
        sandbox.write(gate, "");
        assertThat(underNohup.waitFor()).isZero();

        sandbox.write(layout().jar(), "another build");
        assertThat(succeed(command, "--version").stderr()).contains("your agents use another build");

        Path elsewhere = sandbox.write("riscv.cjs", "Object.defineProperty(process, 'arch', {value: 'riscv64'});");
        assertThat(run("node", "--require", elsewhere, command).stderr())
                .contains("no package for", "riscv64", "java -jar bridge.jar");
        Files.delete(platformPackage().resolve("runtime/bin/java"));
        assertThat(run(command).stderr()).contains("can't start its runtime", "java -jar bridge.jar");
        sandbox.write(platformPackage().resolve("package.json"), "{\"version\": \"0.0.1\"}");
        Finished alone = run(command);
        assertThat(alone.exitCode()).isOne();
        assertThat(alone.stderr()).contains("npm has not installed", "java -jar bridge.jar");
    }

    /** The real Maven builds the clone, offline, from the libraries that this build has downloaded. */
    @Test
    void aGitUrlIsEnoughWhereThereIsJava() throws IOException {
        StandIn cursor = sandbox.withoutClassArchive().cursor(CursorStream.answers(ANSWER));
        scriptACallToCursor();
        for (String part : List.of(".mvn", "install", "install.sh", "pom.xml", "src/main")) {
            Path copy = sandbox.workspace().resolve(part);
            Files.createDirectories(copy.getParent());
            succeed("cp", "-R", Path.of(part).toAbsolutePath(), copy);
        }
        sandbox.commitAll();
        String libraries = StandIn.quote("-Dmaven.repo.local=" + System.getProperty("localRepository"));
        sandbox.set("JAVA_HOME", System.getProperty("java.home"))
                .set("MAVEN_OPTS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
                .standIn(
                        "mvn",
                        "exec " + StandIn.quote(RealPrograms.onPath("mvn")) + " --offline " + libraries + " \"$@\"");
        Path script = Files.copy(Path.of("install.sh"), sandbox.root().resolve("downloaded.sh"));

        succeed("sh", script, "--allow", "--from", sandbox.workspace().toUri(), "--no-self-test");

        assertThat(sandbox.temp()).isDirectoryNotContaining("glob:**/agent-bridge-source*");
        assertThat(sandbox.workspace().resolve("target")).doesNotExist();
        claudeReaches(cursor);
    }

    @Test
    void thePackagesAreSmallAndRunNoScript() throws IOException {
        assertThat(Packages.files()).hasSize(2);
        for (Path file : Packages.files()) {
            JsonNode manifest = Jsons.parse(
                    succeed("tar", "-xzOf", file, "package/package.json").stdout());
            assertThat(manifest.fieldNames()).toIterable().doesNotContain("scripts", "dependencies");
            assertThat(Files.size(file)).isLessThan(manifest.has("bin") ? 100_000 : 45_000_000);
        }
    }

    @Test
    void theRuntimeHasEveryModuleThatOurClassesUse() throws Exception {
        Path classes = Path.of(
                Layout.class.getProtectionDomain().getCodeSource().getLocation().toURI());
        StringWriter used = new StringWriter();
        ToolProvider.findFirst("jdeps")
                .orElseThrow()
                .run(
                        new PrintWriter(used),
                        new PrintWriter(used),
                        "--print-module-deps",
                        "--ignore-missing-deps",
                        classes.toString());

        assertThat(Files.readAllLines(SOURCE.resolve("modules.txt")).stream().map(line -> line.replaceFirst(" .*", "")))
                .contains(used.toString().strip().split(",", -1));
    }

    @Test
    void theScriptsAreLintedAndWellTyped() {
        Path modules = RealPrograms.NPM.resolve("node_modules");
        List<Path> scripts = List.of(SOURCE.resolve("command.cjs"), SOURCE.resolve("pack.mjs"));
        succeed(
                RealPrograms.node(),
                modules.resolve(".bin/tsc"),
                "--noEmit",
                "--allowJs",
                "--checkJs",
                "--strict",
                "--skipLibCheck",
                "--module",
                "nodenext",
                "--typeRoots",
                modules.resolve("@types"),
                "--types",
                "node",
                scripts.get(0),
                scripts.get(1));
        succeed(
                RealPrograms.node(),
                modules.resolve(".bin/biome"),
                "ci",
                "--error-on-warnings",
                "--indent-style=space",
                "--line-width=120",
                SOURCE);
    }

    private void scriptACallToCursor() throws IOException {
        MockApi.start(
                sandbox,
                uses("mcp__agent-bridge__ask_cursor", "task", "Find the retry logic."),
                says("Cursor found it.").put("match", ANSWER));
    }

    private void claudeReaches(StandIn cursor) {
        Finished claude = sandbox.run(sandbox.command(List.of(RealPrograms.CLAUDE.toString(), "-p")), "Where is it?");
        assertThat(claude.stdout()).as("%s", claude).contains("Cursor found it.");
        assertThat(cursor.call(cursor.calls().size()).stdin()).contains("Find the retry logic.");
    }

    /** Leaves the system's programs on the PATH, except those of a JDK. */
    private void hideJava() throws IOException {
        Path system = Files.createDirectory(sandbox.root().resolve("system"));
        for (Path folder : List.of(Path.of("/usr/bin"), Path.of("/bin"))) {
            for (Path program : PrivateFiles.list(folder)) {
                Path link = system.resolve(program.getFileName());
                if (Files.exists(program)
                        && !Files.exists(link)
                        && !program.getFileName().toString().startsWith("java")) {
                    Files.createSymbolicLink(link, program);
                }
            }
        }
        sandbox.set("PATH", sandbox.bin() + ":" + system);
        assertThat(run("sh", "-c", "command -v java").exitCode()).isNotZero();
    }

    private Path platformPackage() throws IOException {
        return PrivateFiles.list(Packages.prefix(sandbox).resolve("lib/node_modules")).stream()
                .filter(folder -> folder.getFileName().toString().startsWith("agent-bridge-"))
                .findFirst()
                .orElseThrow();
    }

    private Layout layout() {
        return new Layout(sandbox.environment());
    }

    /** It goes through {@code env}, so that the sandbox's PATH decides which program a name means. */
    private Finished run(Object... words) {
        return sandbox.run(
                sandbox.command(Stream.concat(
                                Stream.of("/usr/bin/env"), Stream.of(words).map(String::valueOf))
                        .toList()),
                "");
    }

    private Finished succeed(Object... words) {
        Finished finished = run(words);
        assertThat(finished.exitCode()).as("%s", finished).isZero();
        return finished;
    }
}
