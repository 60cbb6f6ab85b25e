package dev.agentbridge.agents.codex;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.agentbridge.agents.Descriptor;
import dev.agentbridge.agents.host.Delegates;
import dev.agentbridge.agents.host.Finding;
import dev.agentbridge.agents.host.HostSetup;
import dev.agentbridge.agents.host.ServerEntry;
import dev.agentbridge.agents.host.Step;
import dev.agentbridge.agents.host.UserFiles;
import dev.agentbridge.store.InstallRecord;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The lines of our entry that let Codex call an agent without asking. Codex approves a tool as a whole, so such a line
 * allows writes as well as reads.
 */
record CodexApprovals(HostSetup setup, Path file) {
    /** The tools that we approved, for each config file. */
    private static final InstallRecord.Section APPROVED = new InstallRecord.Section("codex_approvals");

    private static final String SUBJECT = "permission";
    private static final String DEFAULT_MODE = "default_tools_approval_mode";
    private static final String TOOL_MODE = "approval_mode";
    private static final String APPROVE = "\"approve\"";

    CodexApprovals(HostSetup setup) {
        this(setup, Codex.configFile(setup.environment()));
    }

    /** Returns the tools that we approved in this file. */
    static Set<String> granted(HostSetup setup, Path file) {
        return setup.record().words(APPROVED, file);
    }

    Optional<String> question(Delegates delegates) {
        return undecided(delegates.agreed()).isEmpty()
                ? Optional.empty()
                : Optional.of("""
                Codex asks you before each task that it gives to another agent, and can stop that only for all tasks.
                In one that writes, the agent edits files and runs any command as you, outside Codex's sandbox.
                May Codex give tasks, and so your code, to %s without asking?""".formatted(Delegates.titles(delegates.agreed(), "and")));
    }

    Optional<String> openStep(Delegates delegates) {
        List<Descriptor> asking = undecided(delegates.suggested());
        if (asking.isEmpty()) {
            return Optional.empty();
        }
        return Optional.of("""
                Codex asks before each call to %s, and `codex exec` refuses them. What follows lets those calls run
                without asking, including write calls, whose agent works outside Codex's sandbox.
                If you agree, run this again with --allow-writes, or add it under %s in %s:

                %s""".formatted(
                        Delegates.titles(asking, "or"),
                        ServerTable.HEADER,
                        file,
                        lines(asking).indent(2)));
    }

    /** A tool for which the user has set a mode of its own keeps that mode. */
    Optional<Finding> grant(Delegates delegates) {
        if (delegates.agreed().isEmpty() || entry().isMissingNode()) {
            return Optional.empty();
        }
        List<Descriptor> lacking = delegates.agreed().stream()
                .filter(agent -> !approves(agent) && ownMode(agent).isMissingNode())
                .toList();
        String fix = "The file was not changed. Set these keys of " + ServerTable.HEADER
                + " yourself. If a tool, or `tools`, has a table of its own, its key goes there:\n" + lines(lacking);
        return Optional.of(Step.attempt(SUBJECT, fix, () -> {
            if (!lacking.isEmpty()) {
                String text = Toml.text(file);
                Set<String> ours = setup.record().words(APPROVED, file);
                for (Descriptor agent : lacking) {
                    text = new ServerTable(text).alsoSetting(key(agent), APPROVE);
                    ours.add(agent.askTool());
                }
                setup.record().putWords(APPROVED, file, ours);
                UserFiles.write(file, text.getBytes(UTF_8));
            }
            String effect = effect(delegates.agreed());
            if (!delegates.agreed().stream().allMatch(this::approves)) {
                return Finding.warning(
                        SUBJECT, effect, "Remove your own " + TOOL_MODE + " from " + file + ", and run this again.");
            }
            return lacking.isEmpty()
                    ? Finding.ok(SUBJECT, "already in " + file + ": " + effect)
                    : Finding.changed(SUBJECT, "set in " + file + ": " + effect);
        }));
    }

    /** Also removes the lines that the user pasted from an open step. */
    Optional<Finding> askAgain(Delegates delegates) {
        return remove(Stream.concat(delegates.agreed().stream(), delegates.notAgreed().stream())
                .toList());
    }

    /** Removes the lines that we added for agents that are no longer agreed. */
    Optional<Finding> withdraw(Delegates delegates) {
        Set<String> ours = setup.record().words(APPROVED, file);
        return remove(delegates.notAgreed().stream()
                .filter(agent -> ours.contains(agent.askTool()))
                .toList());
    }

    List<Finding> check(Delegates delegates) {
        List<Finding> findings = new ArrayList<>();
        if (!delegates.agreed().isEmpty() && !entry().isMissingNode()) {
            findings.add(Finding.ok(SUBJECT, effect(delegates.agreed())));
        }
        delegates.leftOut().stream()
                .filter(this::approves)
                .forEach(agent -> findings.add(Finding.warning(
                        SUBJECT,
                        "Codex can send code to " + agent.title()
                                + " without asking, though that is not one of your plans",
                        removeByHand(List.of(agent)))));
        return findings;
    }

    private Optional<Finding> remove(List<Descriptor> agents) {
        List<Descriptor> approved = agents.stream().filter(this::approves).toList();
        if (approved.isEmpty()) {
            return Optional.empty();
        }
        return Optional.of(Step.attempt(SUBJECT, removeByHand(approved), () -> {
            String before = Toml.text(file);
            String text = before;
            Set<String> ours = setup.record().words(APPROVED, file);
            for (Descriptor agent : approved) {
                text = ownMode(agent).isMissingNode() ? text : new ServerTable(text).withoutSetting(key(agent));
                ours.remove(agent.askTool());
            }
            if (!text.equals(before)) {
                UserFiles.write(file, text.getBytes(UTF_8));
            }
            setup.record().putWords(APPROVED, file, ours);
            List<Descriptor> left = approved.stream().filter(this::approves).toList();
            return left.isEmpty()
                    ? Finding.changed(SUBJECT, "set in " + file + ": " + effect(approved))
                    : Finding.warning(SUBJECT, effect(left), removeByHand(left));
        }));
    }

    private String effect(List<Descriptor> agents) {
        List<Descriptor> unasked = agents.stream().filter(this::approves).toList();
        List<Descriptor> asked =
                agents.stream().filter(agent -> !unasked.contains(agent)).toList();
        List<String> parts = new ArrayList<>();
        if (!unasked.isEmpty()) {
            parts.add("calls " + Delegates.titles(unasked, "and") + " without asking, also to write");
        }
        if (!asked.isEmpty()) {
            parts.add("asks before each call to " + Delegates.titles(asked, "or"));
        }
        return "Codex " + String.join(", and ", parts);
    }

    private String removeByHand(List<Descriptor> agents) {
        return "Remove the line that approves "
                + agents.stream().map(Descriptor::askTool).collect(Collectors.joining(" or "))
                + ", or every tool, from " + file + ".";
    }

    /** Returns the agents for which the user has not yet said whether Codex may call them without asking. */
    private List<Descriptor> undecided(List<Descriptor> agents) {
        JsonNode entry = entry();
        return entry.isMissingNode() || entry.has(DEFAULT_MODE)
                ? List.of()
                : agents.stream()
                        .filter(agent -> ownMode(agent).isMissingNode())
                        .toList();
    }

    private boolean approves(Descriptor agent) {
        return ownMode(agent).asText(entry().path(DEFAULT_MODE).asText()).equals("approve");
    }

    private JsonNode ownMode(Descriptor agent) {
        return entry().path("tools").path(agent.askTool()).path(TOOL_MODE);
    }

    /** Returns a missing node unless the file has an entry that starts us. Another finding then says what is wrong. */
    private JsonNode entry() {
        try {
            JsonNode entry = ServerTable.in(Toml.read(file));
            return new ServerEntry(setup.layout()).isOurs(entry) ? entry : MissingNode.getInstance();
        } catch (IOException reportedWithTheServer) {
            return MissingNode.getInstance();
        }
    }

    private static String lines(List<Descriptor> agents) {
        return agents.stream().map(CodexApprovals::line).collect(Collectors.joining("\n"));
    }

    private static String line(Descriptor agent) {
        return key(agent) + " = " + APPROVE;
    }

    private static String key(Descriptor agent) {
        return "tools." + agent.askTool() + "." + TOOL_MODE;
    }
}
