package dev.agentbridge.install;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.Wiring;
import dev.agentbridge.agents.Vendors;
import dev.agentbridge.agents.host.Layout;
import dev.agentbridge.process.ProcessRunner;
import dev.agentbridge.testing.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Windows has a file of Java arguments in place of the launcher. Java reads that file on any system. */
class WindowsLoginIT {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void theDefaultLoginIsForAllButTheVendorsOwnProgram() throws IOException {
        sandbox.claude("");
        Path work = Files.createDirectory(sandbox.root().resolve("work"));
        Layout layout = new Layout(sandbox.set("CLAUDE_CONFIG_DIR", work).environment());
        Hosts hosts = new Hosts(new Vendors(Wiring.VENDORS), layout, new ProcessRunner(layout.environment()));
        Path arguments = Files.write(
                sandbox.root().resolve("arguments"), new WindowsProgram(layout).arguments(Sandbox.JAR, hosts));
        List<String> status = List.of(Sandbox.JAVA.toString(), "@" + arguments, "status");

        sandbox.unset("CLAUDE_CONFIG_DIR");
        assertThat(sandbox.run(sandbox.command(status), "").stdout())
                .contains("Claude Code, with the login in " + work);

        sandbox.set("CLAUDECODE", 1);
        assertThat(sandbox.run(sandbox.command(status), "").stdout()).contains("Claude Code\n");
    }
}
