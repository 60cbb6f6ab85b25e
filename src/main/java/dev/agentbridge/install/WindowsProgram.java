package dev.agentbridge.install;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.agentbridge.agents.host.Finding;
import dev.agentbridge.agents.host.Layout;
import dev.agentbridge.agents.host.Resources;
import dev.agentbridge.agents.host.UserFiles;
import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.disk.WindowsAccess;
import dev.agentbridge.json.Json;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.process.JavaProgram;
import dev.agentbridge.process.ProcessRunner;
import dev.agentbridge.store.InstallRecord;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * Installs the jar, and the files that start it, on Windows. An open jar can't be replaced there, so each version of
 * the jar gets its own file name.
 */
final class WindowsProgram {
    /**
     * These flags follow launcher.sh, without those for its class archive. No collector is named, so that one that the
     * user picks doesn't clash with it.
     */
    private static final String FLAGS = "-XX:TieredStopAtLevel=1 -XX:CICompilerCount=1 -XX:-UsePerfData"
            + " -XX:+IgnoreUnrecognizedVMOptions -XX:+NeverActAsServerClassMachine -Xms8m -Djava.locale.providers=SPI"
            + " -Xlog:disable -Xlog:all=warning,cds*=off:stderr -XX:+DisplayVMOutputToStderr";

    private final Layout layout;

    WindowsProgram(Layout layout) {
        this.layout = layout;
    }

    void place(byte[] content, Hosts hosts, ProcessRunner processes, Consumer<Finding> report) throws IOException {
        Path jar =
                layout.state().resolve("bridge-" + InstallRecord.digest(content).substring(0, 8) + ".jar");
        byte[] arguments = arguments(jar, hosts);
        WindowsAccess.restrict(PrivateFiles.createDirectories(layout.state()));
        PackagedRuntime runtime = new PackagedRuntime(layout);
        runtime.copy().ifPresent(report);
        runtime.addDefaultArchive(processes);
        Path javaHome = runtime.installedHome();
        report.accept(write("jar", jar, content));
        report.accept(write("java arguments", layout.argumentFile(), arguments));
        report.accept(write("java", layout.startFile(), Json.mapper().writeValueAsBytes(layout.startOn(javaHome))));
        report.accept(write("launcher", layout.launcher(), batchFile(javaHome)));
        // An old jar that a server still has open can't be deleted now. A later install deletes it.
        jars().stream()
                .filter(old -> !old.equals(jar))
                .forEach(old -> old.toFile().delete());
    }

    /**
     * Returns the files that can't be deleted yet. The batch file deletes itself, its jar and its runtime once this JVM has exited.
     */
    List<Path> remove(Consumer<Finding> report) throws IOException {
        Files.deleteIfExists(layout.argumentFile());
        Files.deleteIfExists(layout.startFile());
        List<Path> inUse = new ArrayList<>();
        for (Path jar : jars()) {
            if (Folders.isSame(jar, JavaProgram.ownJar())) {
                inUse.addAll(List.of(jar, layout.launcher()));
            } else if (!jar.toFile().delete()) {
                inUse.add(jar);
                report.accept(Finding.warning(
                        "jar", "a running server has " + jar + " open", "Close your editors, and delete it."));
            }
        }
        for (Path runtime : new PackagedRuntime(layout).removeAll()) {
            inUse.add(runtime);
            if (!Folders.isSame(runtime, JavaProgram.home())) {
                report.accept(Finding.warning(
                        "runtime", "a running server uses " + runtime, "Close your editors, and delete it."));
            }
        }
        return inUse;
    }

    private List<Path> jars() throws IOException {
        return PrivateFiles.list(layout.state()).stream()
                .filter(file -> file.getFileName().toString().matches("bridge-[0-9a-f]{8}\\.jar"))
                .toList();
    }

    /**
     * Returns the content of the argument file. {@code java.exe} reads that file, like its command line, in the
     * system's code page.
     */
    byte[] arguments(Path jar, Hosts hosts) {
        Map<String, Object> defaults = new TreeMap<>(hosts.pathVariables());
        defaults.putAll(hosts.clis());
        List<String> words = new ArrayList<>();
        defaults.forEach((name, path) -> words.add("-D" + Environment.DEFAULT_PROPERTY + name + "=" + path));
        for (DefaultLogin login : hosts.defaultLogins()) {
            String name = login.folder().variable();
            login.value().ifPresent(folder -> {
                words.add("-D" + Environment.DEFAULT_PROPERTY + name + "=" + folder);
                words.add("-D" + Environment.UNLESS_PROPERTY + name + "=" + String.join(",", login.hostVariables()));
            });
        }
        words.addAll(List.of("-jar", jar.toString()));
        Charset codePage = Charset.forName(System.getProperty("sun.jnu.encoding", "UTF-8"));
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        file.writeBytes((FLAGS + "\r\n").getBytes(US_ASCII));
        words.forEach(word -> file.writeBytes(line(word, codePage)));
        return file.toByteArray();
    }

    /**
     * Escapes bytes, not characters, because that is how {@code java.exe} reads them. The last byte of some Japanese
     * and Chinese characters equals a backslash.
     */
    static byte[] line(String word, Charset codePage) {
        if (!codePage.newEncoder().canEncode(word)) {
            throw new Refusal("java.exe can't read \"" + word + "\" in this system's code page, " + codePage
                    + ". In Control Panel > Region > Administrative > Change system locale,"
                    + " pick that language or UTF-8.");
        }
        String bytes = new String(word.getBytes(codePage), ISO_8859_1).replace("\\", "\\\\");
        return ('"' + bytes + "\"\r\n").getBytes(ISO_8859_1);
    }

    /**
     * A batch file is read in whatever code page the console has, so it refers to the home directory, whose name may
     * not be ASCII, through a variable.
     */
    private byte[] batchFile(Path javaHome) throws IOException {
        Path java = Path.of(JavaProgram.java(javaHome));
        Path home = layout.environment().userHome();
        String named = java.startsWith(home) ? "%USERPROFILE%\\" + home.relativize(java) : java.toString();
        return Resources.script("agent-bridge.cmd")
                .replace("@JAVA@", named)
                .replace("\n", "\r\n")
                .getBytes(US_ASCII);
    }

    private static Finding write(String subject, Path file, byte[] content) throws IOException {
        if (UserFiles.holds(file, content)) {
            return Finding.ok(subject, file + " is up to date");
        }
        PrivateFiles.replace(file, content);
        return Finding.changed(subject, "wrote " + file);
    }
}
