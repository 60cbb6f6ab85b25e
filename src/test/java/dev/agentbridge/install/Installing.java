package dev.agentbridge.install;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.Wiring;
import dev.agentbridge.agents.Vendors;
import dev.agentbridge.agents.host.Finding;
import dev.agentbridge.agents.host.JsonFile;
import dev.agentbridge.agents.host.Layout;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.process.ProcessRunner;
import dev.agentbridge.testing.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Does an install's work on the hosts in this JVM, without the jar and the launcher. */
final class Installing {
    private static final Vendors VENDORS = new Vendors(Wiring.VENDORS);

    private final Sandbox sandbox;

    Installing(Sandbox sandbox) {
        this.sandbox = sandbox;
    }

    /** Leaves stand-ins for these agents only. The names are separated by spaces. */
    void have(String agents) throws IOException {
        for (String program : List.of("cursor-agent", "claude", "codex")) {
            if (agents.contains(program.replace("-agent", ""))) {
                sandbox.standIn(program, program.equals("claude") ? ClaudeMcp.SCRIPT : "");
            } else {
                Files.deleteIfExists(sandbox.bin().resolve(program));
            }
        }
    }

    /** Installs with no option, and returns the findings and the open steps as text. */
    String install() throws IOException {
        return install(new InstallChoices(false, false, InstallChoices.Writes.AS_BEFORE, null));
    }

    String allow() throws IOException {
        return install(new InstallChoices(false, true, InstallChoices.Writes.AS_BEFORE, null));
    }

    String list(String agents, boolean allow) throws IOException {
        return install(new InstallChoices(
                false, allow, InstallChoices.Writes.AS_BEFORE, new PlanList(VENDORS, layout()).parse(agents)));
    }

    String writes(InstallChoices.Writes writes) throws IOException {
        return install(new InstallChoices(false, false, writes, null));
    }

    /** Installs on a terminal where the user gives these answers, and returns the questions that they were asked. */
    List<String> answering(Boolean... answers) throws IOException {
        List<String> questions = new ArrayList<>();
        install(new InstallChoices(false, false, InstallChoices.Writes.AS_BEFORE, null), question -> {
            questions.add(question);
            return Stream.of(answers).skip(questions.size() - 1L).findFirst();
        });
        return questions;
    }

    String install(InstallChoices choices) throws IOException {
        return install(choices, Asker.NOBODY);
    }

    private String install(InstallChoices choices, Asker asker) throws IOException {
        List<Finding> findings = new ArrayList<>();
        try (ProcessRunner processes = new ProcessRunner(sandbox.environment())) {
            Hosts hosts = new Hosts(VENDORS, layout(), processes);
            if (choices.plans() != null) {
                hosts.savePlans(choices.plans(), findings::add);
            }
            hosts.connect(false, findings::add);
            hosts.followPlans(choices, asker, findings::add);
            assertThat(findings).noneMatch(finding -> finding.level() == Finding.Level.FAILED);
            return findings + "\n" + hosts.openSteps(false);
        }
    }

    Path config() {
        return sandbox.state().resolve("config.json");
    }

    Path settings() {
        return sandbox.home().resolve(".claude/settings.json");
    }

    /** Returns Claude Code's rules of this kind, without the server's name. */
    List<String> rules(String kind) throws IOException {
        return JsonFile.read(settings())
                .get("permissions", kind)
                .valueStream()
                .map(rule -> rule.asText().replace("mcp__agent-bridge__", ""))
                .toList();
    }

    List<String> subagents() throws IOException {
        return PrivateFiles.list(sandbox.home().resolve(".claude/agents")).stream()
                .map(file -> file.getFileName().toString())
                .sorted()
                .toList();
    }

    private Layout layout() {
        return new Layout(sandbox.environment());
    }
}
