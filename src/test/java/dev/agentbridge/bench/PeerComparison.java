package dev.agentbridge.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentbridge.testing.ClaudeStream;
import dev.agentbridge.testing.RealPrograms;
import dev.agentbridge.testing.Sandbox;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;

/**
 * Measures the start-up, memory and call overhead of agent-bridge and of a peer, in turn so that changes in the
 * machine's speed affect both alike. The peer is the jar that {@code bench.release} names, or else the Node bridge.
 */
final class PeerComparison {
    private static final int STARTS = 21;
    private static final int WARM_UPS = 30;
    private static final int CALLS = 200;
    private static final Duration IDLE = Duration.ofSeconds(1);

    private PeerComparison() {}

    private record Side(
            ProcessBuilder server,
            String tool,
            String argument,
            Samples start,
            Samples idle,
            Samples firstCall,
            Samples call) {
        Side(ProcessBuilder server, String tool, String argument) {
            this(server, tool, argument, new Samples(), new Samples(), new Samples(), new Samples());
        }
    }

    static void run() throws IOException, InterruptedException {
        try (Installation installed = new Installation();
                Installation release = Installation.ofRelease()) {
            Sandbox sandbox = installed.sandbox();
            Path standIn = installed.standIn("claude", ClaudeStream.answers("done"));
            sandbox.set("CLAUDE_CLI_NAME", standIn);
            Path script = RealPrograms.NPM.resolve("node_modules/@steipete/claude-code-mcp/dist/server.js");
            Side ours = new Side(installed.launcher(), "ask_claude", "task");
            if (release != null) {
                release.standIn("claude", ClaudeStream.answers("done"));
            }
            Side peer = release != null
                    ? new Side(release.launcher(), "ask_claude", "task")
                    : new Side(
                            sandbox.command(List.of(RealPrograms.node().toString(), script.toString())),
                            "claude_code",
                            "prompt");
            for (int round = 0; round < STARTS; round++) {
                start(sandbox, ours);
                start(sandbox, peer);
            }
            System.out.printf("%-36s %8s %8s %6s%n", "", "ours", "peer", "ratio");
            row("Spawn to tools/list, ms", ours.start().median(), peer.start().median());
            row("Idle resident memory, MB", ours.idle().median(), peer.idle().median());
            row("First call, ms", ours.firstCall().median(), peer.firstCall().median());
            calls(sandbox, standIn, ours, peer);
        }
    }

    private static void start(Sandbox sandbox, Side side) throws IOException, InterruptedException {
        long began = System.nanoTime();
        try (Wire wire = new Wire(sandbox, side.server())) {
            wire.listTools();
            side.start().addMillisSince(began);
            Thread.sleep(IDLE.toMillis());
            side.idle().add(wire.megabytes("VmRSS"));
            call(wire, side, side.firstCall());
        }
    }

    private static void calls(Sandbox sandbox, Path standIn, Side ours, Side peer)
            throws IOException, InterruptedException {
        try (Wire ourWire = new Wire(sandbox, ours.server());
                Wire peerWire = new Wire(sandbox, peer.server())) {
            row(
                    "tools/list, bytes",
                    ourWire.listTools().toString().getBytes(UTF_8).length,
                    peerWire.listTools().toString().getBytes(UTF_8).length);
            Samples direct = new Samples();
            for (int round = -WARM_UPS; round < CALLS; round++) {
                runDirectly(sandbox, standIn, round < 0 ? new Samples() : direct);
                call(ourWire, ours, round < 0 ? new Samples() : ours.call());
                call(peerWire, peer, round < 0 ? new Samples() : peer.call());
            }
            row(
                    "Warm call overhead, ms",
                    ours.call().median() - direct.median(),
                    peer.call().median() - direct.median());
            Thread.sleep(IDLE.toMillis());
            row("Resident memory after the calls, MB", ourWire.megabytes("VmRSS"), peerWire.megabytes("VmRSS"));
        }
    }

    private static void call(Wire wire, Side side, Samples samples) throws IOException {
        long began = System.nanoTime();
        wire.call(side.tool(), side.argument(), "Say done.");
        samples.addMillisSince(began);
    }

    private static void runDirectly(Sandbox sandbox, Path standIn, Samples samples)
            throws IOException, InterruptedException {
        ProcessBuilder command = sandbox.command(List.of(standIn.toString()));
        long began = System.nanoTime();
        Process process = command.start();
        process.getOutputStream().close();
        process.getInputStream().transferTo(OutputStream.nullOutputStream());
        process.waitFor();
        samples.addMillisSince(began);
    }

    private static void row(String measure, double ours, double peer) {
        System.out.printf(Locale.ROOT, "%-36s %8.1f %8.1f %6.2f%n", measure, ours, peer, ours / peer);
    }
}
