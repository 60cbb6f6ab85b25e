package dev.agentbridge.agents.claude;

import dev.agentbridge.agents.Descriptor;
import dev.agentbridge.agents.host.Delegates;
import dev.agentbridge.agents.host.Finding;
import dev.agentbridge.agents.host.HostSetup;
import dev.agentbridge.agents.host.RoutingText;
import dev.agentbridge.agents.host.Template;
import dev.agentbridge.store.InstallRecord;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * Claude Code's texts: a section for a {@code CLAUDE.md}, and a subagent for each agreed agent, which is only for users
 * who name it.
 */
record ClaudeTexts(HostSetup setup) {
    private static final String SUBAGENT = "subagent";
    private static final String SUFFIX = "-delegate";

    void placeSubagents(Delegates delegates, Consumer<Finding> report) {
        for (Descriptor agent : delegates.agreed()) {
            report.accept(subagent(agent).install(setup.record(), subagentText(agent)));
        }
        for (Descriptor agent : delegates.notAgreed()) {
            subagent(agent)
                    .remove(setup.record())
                    .map(ClaudeTexts::afterAChangeOfPlans)
                    .ifPresent(report);
        }
    }

    void placeSnippet(Delegates delegates, Consumer<Finding> report) {
        if (delegates.agreed().isEmpty()) {
            removeSnippet(report);
            return;
        }
        report.accept(
                snippet().install(setup.record(), new Template("claude-md-snippet.md").aboutPreferred(delegates)));
    }

    void removeSubagents(Consumer<Finding> report) {
        for (Path file : setup.record().paths(InstallRecord.Section.TEXTS)) {
            if (folder().equals(file.getParent())) {
                new RoutingText(SUBAGENT, file).remove(setup.record()).ifPresent(report);
            }
        }
    }

    void removeSnippet(Consumer<Finding> report) {
        snippet().remove(setup.record()).ifPresent(report);
    }

    List<Finding> check(Delegates delegates) {
        List<Finding> findings = new ArrayList<>();
        for (Descriptor agent : delegates.agreed()) {
            findings.add(subagent(agent).check(setup, subagentText(agent)));
        }
        for (Descriptor agent : delegates.notAgreed()) {
            Path file = subagent(agent).file();
            if (Files.exists(file)) {
                findings.add(Finding.warning(
                        SUBAGENT,
                        file + " sends work to " + agent.title() + ", which is not one of your plans",
                        "Delete that file, or put " + agent.name() + " on your list."));
            }
        }
        return findings;
    }

    /** A subagent that the user edited is theirs to delete, but it still sends work to its agent. */
    private static Finding afterAChangeOfPlans(Finding removal) {
        return switch (removal.level()) {
            case OK -> Finding.changed(SUBAGENT, removal.detail());
            case SKIPPED ->
                Finding.warning(
                        SUBAGENT,
                        removal.detail() + ", whose agent is not one of your plans",
                        "Delete it if you no longer want it.");
            case WARNING, FAILED -> removal;
        };
    }

    private static Template subagentText(Descriptor agent) {
        return new Template("delegate.md").about(agent);
    }

    private RoutingText subagent(Descriptor agent) {
        return new RoutingText(SUBAGENT, folder().resolve(agent.name() + SUFFIX + ".md"));
    }

    private Path folder() {
        return Claude.directory(setup.environment()).resolve("agents");
    }

    private RoutingText snippet() {
        return new RoutingText("snippet", setup.layout().state().resolve("claude-md-snippet.md"));
    }
}
