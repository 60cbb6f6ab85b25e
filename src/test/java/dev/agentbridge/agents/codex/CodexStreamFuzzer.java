package dev.agentbridge.agents.codex;

import dev.agentbridge.agents.ChildEnvironment;
import dev.agentbridge.agents.DecoderFuzzing;
import dev.agentbridge.agents.VendorCli;
import dev.agentbridge.agents.Vendors;
import dev.agentbridge.config.Environment;
import dev.agentbridge.fuzz.Playground;
import dev.agentbridge.process.ProcessRunner;
import java.io.IOException;
import java.util.List;

/** Codex's output. */
public final class CodexStreamFuzzer {
    private static final Environment HOME = new Playground().sandbox().environment();
    private static final CodexCredentials ACCOUNT = CodexCredentials.of(new VendorCli(
            Codex.VENDOR.descriptor(),
            HOME,
            new ProcessRunner(HOME),
            new ChildEnvironment(new Vendors(List.of(Codex.VENDOR)))));

    private CodexStreamFuzzer() {}

    public static void fuzzerTestOneInput(byte[] input) throws IOException {
        DecoderFuzzing.check(input, run -> new CodexDecoder(run, ACCOUNT, new SessionMeter(run, ACCOUNT), null));
    }
}
