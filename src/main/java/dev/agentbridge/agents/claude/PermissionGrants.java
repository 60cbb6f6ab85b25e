package dev.agentbridge.agents.claude;

import static dev.agentbridge.agents.claude.PermissionRules.SUBJECT;
import static dev.agentbridge.agents.claude.PermissionRules.rule;
import static dev.agentbridge.agents.claude.PermissionRules.writeCalls;

import dev.agentbridge.agents.Descriptor;
import dev.agentbridge.agents.Vendors;
import dev.agentbridge.agents.host.Delegates;
import dev.agentbridge.agents.host.Finding;
import dev.agentbridge.agents.host.Permission;
import dev.agentbridge.agents.host.Step;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Review;
import dev.agentbridge.store.InstallRecord;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Grants the {@link PermissionRules} in one login's settings file, and takes them back. */
record PermissionGrants(Path settings, InstallRecord record) {
    /**
     * The agents whose writes the user has allowed, for each settings file. A later {@code --allow} leaves out their
     * {@code ask} rules, but gives one to any agent that has joined the user's plans since.
     */
    private static final InstallRecord.Section MAY_WRITE = new InstallRecord.Section("claude_unasked_writes");

    private static final String FIX = "The file was not changed. Fix it and run this again.";

    /** Returns empty if the permission is there already, or if a rule of the user's own would overrule it. */
    Optional<String> question(Delegates delegates, Permission permission) {
        try {
            List<Path> file = List.of(settings);
            List<Descriptor> lacking = new ArrayList<>();
            for (Descriptor agent : delegates.agreed()) {
                if (PermissionRules.has("ask", agent, file) || PermissionRules.has("deny", agent, file)) {
                    return Optional.empty();
                }
                boolean mayRead = PermissionRules.runsUnasked(agent.askTool(), file);
                boolean writesAsk = PermissionRules.rules("ask", file).contains(writeCalls(agent));
                if (permission == Permission.READS ? !mayRead : mayRead && writesAsk) {
                    lacking.add(agent);
                }
            }
            // A yes covers every agreed agent, so the question names them all.
            return lacking.isEmpty() ? Optional.empty() : Optional.of(wording(delegates.agreed(), permission));
        } catch (IOException | Refusal reportedByTheDoctor) {
            return Optional.empty();
        }
    }

    Finding grant(Delegates delegates, Permission permission) {
        PermissionRules rules = new PermissionRules(delegates);
        String byHand = FIX + " Or merge this into it"
                + (permission == Permission.WRITES ? ", without the rules under \"ask\"" : "") + ":\n"
                + rules.recommended();
        return Step.attempt(SUBJECT, byHand, () -> {
            Set<String> mayWrite = record.words(MAY_WRITE, settings);
            RuleEdit edit = new RuleEdit(settings, record);
            for (String rule : rules.allowRules(delegates.agreed())) {
                edit.allow(rule);
            }
            for (Descriptor agent : delegates.agreed()) {
                if (permission == Permission.WRITES) {
                    mayWrite.add(agent.name());
                    edit.liftAsk(writeCalls(agent));
                } else if (!mayWrite.contains(agent.name())) {
                    edit.ask(writeCalls(agent));
                }
            }
            boolean changed = edit.save();
            record.putWords(MAY_WRITE, settings, mayWrite);
            // A rule of the user's own may still overrule ours.
            Finding effect = rules.check(List.of(settings));
            return effect.level() == Finding.Level.OK
                    ? new Finding(
                            Finding.Level.OK,
                            SUBJECT,
                            (changed ? "set in " : "already in ") + settings + ": " + effect.detail(),
                            effect.fix())
                    : Finding.warning(SUBJECT, effect.detail(), PermissionRules.REMOVE_BY_HAND);
        });
    }

    /**
     * Adds the rules that make a write call ask first. Each agreed agent gets one, since a project's settings may allow its
     * tool. So does any other agent whose tool this file allows. Returns empty if all of those rules were there.
     */
    Optional<Finding> askBeforeWrites(Delegates delegates) {
        return Step.attemptIfNeeded(SUBJECT, FIX, () -> {
            RuleEdit edit = new RuleEdit(settings, record);
            List<Descriptor> restored = new ArrayList<>();
            for (Descriptor agent : Stream.concat(delegates.agreed().stream(), delegates.notAgreed().stream())
                    .toList()) {
                boolean mayRunUnasked = delegates.agreed().contains(agent)
                        || PermissionRules.runsUnasked(agent.askTool(), List.of(settings));
                if (mayRunUnasked && edit.ask(writeCalls(agent))) {
                    restored.add(agent);
                }
            }
            edit.save();
            record.putWords(MAY_WRITE, settings, Set.of());
            return restored.isEmpty()
                    ? Optional.empty()
                    : Optional.of(Finding.ok(SUBJECT, "set in " + settings + ": " + askAgain(restored)));
        });
    }

    /**
     * Takes back what we granted and would no longer grant. Returns empty if there is nothing of the kind.
     *
     * @param justChosen true to also remove the same rules where the user, or a release that kept no record, wrote them
     */
    Optional<Finding> withdraw(Delegates delegates, boolean justChosen) {
        Set<String> stale = RuleEdit.addedAllowRules(settings, record);
        if (justChosen) {
            delegates.notAgreed().forEach(agent -> stale.addAll(PermissionRules.ownRules(agent)));
            if (!delegates.leftOut().isEmpty()) {
                stale.add(rule(Review.TOOL));
            }
        }
        stale.removeAll(new PermissionRules(delegates).allowRules(delegates.agreed()));
        Set<String> mayWrite = record.words(MAY_WRITE, settings);
        List<Descriptor> lapsed = delegates.notAgreed().stream()
                .filter(agent -> mayWrite.contains(agent.name()))
                .toList();
        if (stale.isEmpty() && lapsed.isEmpty()) {
            return Optional.empty();
        }
        return Step.attemptIfNeeded(SUBJECT, FIX, () -> {
            RuleEdit edit = new RuleEdit(settings, record);
            List<String> removed = new ArrayList<>();
            for (String rule : stale) {
                if (edit.dropAllow(rule)) {
                    removed.add(rule);
                }
            }
            // An agent needs the rule that makes a write ask while it is installed, because another file may allow its
            // tool.
            for (Descriptor agent : lapsed) {
                edit.ask(writeCalls(agent));
            }
            for (Descriptor agent : delegates.absent()) {
                if (removed.contains(rule(agent.askTool()))) {
                    edit.dropAsk(writeCalls(agent));
                }
            }
            boolean changed = edit.save();
            mayWrite.removeAll(Vendors.names(lapsed));
            record.putWords(MAY_WRITE, settings, mayWrite);
            String detail = removed.isEmpty()
                    ? "set in " + settings + ", to follow your plans: " + askAgain(lapsed)
                    : "removed from " + settings + ", to follow your plans: " + String.join(", ", removed);
            return changed ? Optional.of(Finding.ok(SUBJECT, detail)) : Optional.empty();
        });
    }

    /** Leaves the rules as they were before we changed any. Returns empty if they are so already. */
    Optional<Finding> undoAll() {
        return Step.attemptIfNeeded(SUBJECT, FIX, () -> {
            boolean changed = RuleEdit.hasChanged(settings, record) && new RuleEdit(settings, record).undoAll();
            record.putWords(MAY_WRITE, settings, Set.of());
            return changed
                    ? Optional.of(Finding.ok(SUBJECT, "took back our changes to the rules in " + settings))
                    : Optional.empty();
        });
    }

    private static String askAgain(List<Descriptor> agents) {
        return "write calls to " + Delegates.titles(agents, "and") + " ask first";
    }

    private static String wording(List<Descriptor> agents, Permission permission) {
        String titles = Delegates.titles(agents, "and");
        return switch (permission) {
            case READS ->
                "Claude Code asks you before each task that it gives to another agent.\n"
                        + "May it give read-only tasks, and so your code, to " + titles + " without asking?";
            case WRITES -> """
                    Claude Code still asks before each task that writes, and its own "don't ask again" can't stop that.
                    In such a task, the agent edits files and runs any command as you.
                    May Claude Code give those to %s without asking too?""".formatted(titles);
        };
    }
}
