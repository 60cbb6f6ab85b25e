package dev.agentbridge.install;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.model.Account;
import dev.agentbridge.model.ActiveLimit;
import dev.agentbridge.model.CapUse;
import dev.agentbridge.model.Target;
import dev.agentbridge.store.LimitStore;
import dev.agentbridge.testing.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What becomes of the files that an earlier release wrote. */
class LeftoversIT {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void readingsOfAnotherLoginAreNotTakenForTheUsualOnes() throws IOException {
        Path work = Files.createDirectory(sandbox.root().resolve("work"));
        sandbox.write(
                sandbox.state().resolve("bin/agent-bridge"),
                "if [ -z \"$CLAUDE_CONFIG_DIR\" ]; then export CLAUDE_CONFIG_DIR=" + work + "; fi\nexec java -jar a\n");
        LimitStore claude = new LimitStore(sandbox.state(), Account.usual("claude"));
        LimitStore codex = new LimitStore(sandbox.state(), Account.usual("codex"));
        Instant now = Instant.now();
        Instant reset = now.plusSeconds(3600);
        List<CapUse> spent = List.of(new CapUse("five_hour", 1, reset));
        for (String agent : List.of("claude", "codex")) {
            LimitStore store = new LimitStore(sandbox.state(), Account.usual(agent));
            store.saveCaps(spent, now);
            store.save(new ActiveLimit(new Target(agent, null), reset, reset, false));
        }

        sandbox.withoutClassArchive().set("CLAUDE_CONFIG_DIR", work).runJar("install", "--no-self-test");

        assertThat(claude.reading().caps()).isEmpty();
        assertThat(codex.reading().caps()).isEqualTo(spent);
        assertThat(claude.allActive(now)).isEmpty();
        assertThat(codex.allActive(now)).hasSize(1);

        claude.saveCaps(spent, now);
        sandbox.runJar("install", "--no-self-test");
        assertThat(claude.reading().caps()).isEqualTo(spent);
    }

    @Test
    void uninstallTakesPatchesAndCheckOutputOutOfStoredJobs() throws IOException {
        String job = "jobs/my3649dm-z67vw6/job.json";
        Path stored = sandbox.write(
                sandbox.state().resolve(job),
                Files.readString(Path.of("src/test/resources/release-1/files/home/dot-agent-bridge", job))
                        .replace("@ROOT@", sandbox.root().toString())
                        .replace("+Bye", "+hunter2")
                        .replace("\"no greeting\"", "\"hunter2\""));

        assertThat(sandbox.runJar("uninstall").exitCode()).isZero();

        assertThat(stored).content().contains("greeting.txt").doesNotContain("hunter2");
        assertThat(sandbox.runJar("jobs").stdout()).contains("my3649dm-z67vw6");
    }
}
