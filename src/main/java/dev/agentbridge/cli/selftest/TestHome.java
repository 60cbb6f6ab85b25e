package dev.agentbridge.cli.selftest;

import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.process.Command;
import dev.agentbridge.process.JavaProgram;
import dev.agentbridge.process.Shell;
import dev.agentbridge.vendor.Descriptor;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.regex.Pattern;

/** A temporary home and workspace, in which the stand-in takes the first agent's place and the others are missing. */
record TestHome(Path root) implements AutoCloseable {
    /** What Java, PowerShell and git need in order to start. No setting and no key of the user's gets through. */
    private static final Pattern INHERITED = Pattern.compile("(?i)PATH|PATHEXT|LANG|LC_.*|SystemRoot|TE?MP");

    static TestHome create(Environment user, List<Descriptor> agents) throws IOException {
        Path parent = user.path("TMPDIR")
                .filter(Files::isDirectory)
                .orElseGet(() -> Path.of(System.getProperty("java.io.tmpdir")));
        if (!Files.isWritable(parent)) {
            throw new IOException(parent + " can't be written. Set TMPDIR to a directory that can.");
        }
        TestHome home = new TestHome(Files.createTempDirectory(parent, "agent-bridge-self-test"));
        try {
            home.furnish(user, agents);
            return home;
        } catch (IOException e) {
            home.close();
            throw e;
        }
    }

    /** Starts this jar as an MCP server. It has no {@code AGENT_BRIDGE_DEPTH}, just as when an editor starts it. */
    Command server() throws IOException {
        Properties stored = new Properties();
        try (InputStream in = Files.newInputStream(variablesFile())) {
            stored.load(in);
        }
        Map<String, String> variables = new HashMap<>();
        stored.stringPropertyNames().forEach(name -> variables.put(name, stored.getProperty(name)));
        return new Command(JavaProgram.arguments("dev.agentbridge.Main"), root.resolve("workspace"), variables);
    }

    Path log() {
        return root.resolve("home/.agent-bridge/log.jsonl");
    }

    /** Where a stand-in that was told to hang leaves its pid. */
    Path pidFile() {
        return root.resolve("pid");
    }

    @Override
    public void close() throws IOException {
        PrivateFiles.deleteTree(root);
    }

    private void furnish(Environment user, List<Descriptor> agents) throws IOException {
        Files.createDirectory(root.resolve("workspace"));
        List<String> standIn = new ArrayList<>(JavaProgram.arguments(StandInAgent.class));
        standIn.addAll(List.of(root.toString(), agents.get(0).askTool()));
        Path script = Shell.writeScript(root.resolve("stand-in"), standIn);
        if (!Files.isExecutable(script)) {
            throw new IOException(
                    "Programs can't run from " + root.getParent() + ". Set TMPDIR to a directory where they can.");
        }

        Properties variables = new Properties();
        variables.putAll(user.variables());
        variables.keySet().removeIf(name -> !INHERITED.matcher(name.toString()).matches());
        variables.setProperty(
                "HOME", Files.createDirectory(root.resolve("home")).toString());
        variables.setProperty(
                "TMPDIR", Files.createDirectory(root.resolve("tmp")).toString());
        agents.forEach(agent -> variables.setProperty(
                agent.executable().variable(), root.resolve("missing").toString()));
        variables.setProperty(agents.get(0).executable().variable(), script.toString());
        try (OutputStream out = Files.newOutputStream(variablesFile())) {
            variables.store(out, null);
        }
    }

    /** Kept in a file because the stand-in starts a server too. */
    private Path variablesFile() {
        return root.resolve("variables.properties");
    }
}
