package dev.agentbridge.cli.setup.selftest;

import dev.agentbridge.agents.Descriptor;
import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.json.Json;
import dev.agentbridge.process.Command;
import dev.agentbridge.process.JavaProgram;
import dev.agentbridge.process.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** A temporary home and workspace, in which the stand-in takes the first agent's place and the others are missing. */
record TestHome(Path root) implements AutoCloseable {
    /** The variables that Java, PowerShell and git need to start. None of the user's settings or keys is passed on. */
    private static final Pattern INHERITED = Pattern.compile("(?i)PATH|PATHEXT|LANG|LC_.*|SystemRoot|TE?MP");

    static TestHome create(Environment user, List<Descriptor> agents) throws IOException {
        TestHome home = new TestHome(temporaryFolder(user));
        try {
            home.populate(user, agents);
            return home;
        } catch (IOException e) {
            home.close();
            throw e;
        }
    }

    static Path temporaryFolder(Environment user) throws IOException {
        Path parent = user.path("TMPDIR")
                .filter(Files::isDirectory)
                .orElseGet(() -> Path.of(System.getProperty("java.io.tmpdir")));
        if (!Files.isWritable(parent)) {
            throw new IOException(parent + " can't be written. Set TMPDIR to a directory that can.");
        }
        return Files.createTempDirectory(parent, "agent-bridge-self-test");
    }

    /**
     * Returns the command that starts this jar as an MCP server. Its environment has no {@code AGENT_BRIDGE_DEPTH},
     * just as when an editor starts the server.
     */
    Command server() throws IOException {
        Map<String, String> variables = Json.mapper()
                .readerForMapOf(String.class)
                .readValue(variablesFile().toFile());
        return new Command(JavaProgram.arguments("dev.agentbridge.Main"), root.resolve("workspace"), variables);
    }

    Path log() {
        return root.resolve("home/.agent-bridge/log.jsonl");
    }

    /** Returns the file in which a stand-in that was told to hang writes its process id. */
    Path pidFile() {
        return root.resolve("pid");
    }

    @Override
    public void close() throws IOException {
        PrivateFiles.deleteTree(root);
    }

    private void populate(Environment user, List<Descriptor> agents) throws IOException {
        Files.createDirectory(root.resolve("workspace"));
        List<String> standIn = new ArrayList<>(JavaProgram.arguments(StandInAgent.class));
        standIn.addAll(List.of(root.toString(), agents.get(0).askTool()));
        Path script = Shell.writeScript(root.resolve("stand-in"), standIn);
        if (!Files.isExecutable(script)) {
            throw new IOException(
                    "Programs can't run from " + root.getParent() + ". Set TMPDIR to a directory where they can.");
        }

        Map<String, String> variables = new HashMap<>(user.variables());
        variables.keySet().removeIf(name -> !INHERITED.matcher(name).matches());
        variables.put("HOME", Files.createDirectory(root.resolve("home")).toString());
        variables.put("USERPROFILE", root.resolve("home").toString());
        variables.put("TMPDIR", Files.createDirectory(root.resolve("tmp")).toString());
        String missing = root.resolve("missing").toString();
        agents.forEach(agent -> variables.put(agent.executable().variable(), missing));
        variables.put(agents.get(0).executable().variable(), script.toString());
        Json.mapper().writeValue(variablesFile().toFile(), variables);
    }

    /**
     * Returns the file with the server's environment. It is a file because the stand-in needs it to start a server too.
     */
    private Path variablesFile() {
        return root.resolve("variables.json");
    }
}
