package dev.agentbridge.core.admit;

import dev.agentbridge.agents.Agent;
import dev.agentbridge.agents.VendorCli;
import dev.agentbridge.agents.host.GitExcludes;
import dev.agentbridge.agents.project.Conventions;
import dev.agentbridge.agents.project.InstructionFile;
import dev.agentbridge.agents.project.Project;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.model.Brief;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** The repository's instructions that are written for other vendors' agents than the one that gets a brief. */
record MissingInstructions(Brief brief, Project project, Disclosure disclosure) {
    private static final String INTRODUCTION = "This repository has instructions for coding agents that your program"
            + " doesn't load. Follow them too, except where they tell you to delegate. A subfolder may have more under"
            + " the same names, so look before you change files there.";

    /** A shorter text may stand in a task by chance. */
    private static final int LEAST_QUOTATION = 40;

    /** A resumed session gets nothing, because it was given them when it began. */
    ProjectGuidance.Part of(Agent agent, List<Conventions> vendors) {
        Set<Path> unreadable = new LinkedHashSet<>();
        // A link may lead to any of the user's files, and a repository must not be able to have those sent.
        List<InstructionFile> files = brief.sessionId() != null
                ? List.of()
                : vendors.stream()
                        .flatMap(vendor -> vendor.instructions(project, unreadable::add).stream())
                        .filter(file -> project.holds(file.source().path()))
                        .sorted(Comparator.comparing(file -> !file.scope().isEmpty()))
                        .toList();
        if (files.isEmpty() && unreadable.isEmpty()) {
            return ProjectGuidance.Part.NONE;
        }
        Predicate<Path> needless = agent.conventions().needsNoCopyOf(project);
        // One file often stands under two vendors' names, as a link or as a copy.
        Set<String> known = new HashSet<>(Set.of(""));
        files.stream()
                .filter(file -> needless.test(file.source().path())
                        || needless.test(Folders.real(file.source().path())))
                .forEach(file -> known.add(contentOf(file)));
        FileOffer offer = new FileOffer(project, disclosure);
        for (InstructionFile file : files) {
            if (!known.add(contentOf(file)) || isInTask(file)) {
                continue;
            }
            if (file.imported() && isIgnored(file.source().path(), agent.cli())) {
                offer.nameInstead(
                        file.source().path(),
                        "git ignores it, so it may be private. Read it only if the task needs it",
                        "git ignores it");
            } else if (file.scope().isEmpty()) {
                offer.attach(file.source().path(), file.text().strip(), "for all work");
            } else {
                offer.name(file.source().path(), "read it before work on " + file.scope());
            }
        }
        unreadable.stream()
                .filter(file -> project.holds(file) && !needless.test(file))
                .forEach(file -> offer.nameInstead(
                        file,
                        "it could not be attached, so try to read it first",
                        "not readable as text of at most 1 MB"));
        return offer.under(INTRODUCTION);
    }

    /** Git is asked in the file's own folder, which may be in a submodule. */
    private static boolean isIgnored(Path file, VendorCli cli) {
        Path real = Folders.real(file);
        return new GitExcludes(cli.environment(), cli.processes(), real.resolveSibling(""))
                .ignores(String.valueOf(real.getFileName()));
    }

    /** A client of the proxy sends its own instruction files as part of the task. */
    private boolean isInTask(InstructionFile file) {
        String text = file.text().strip();
        return text.length() >= LEAST_QUOTATION && brief.task().contains(text);
    }

    private static String contentOf(InstructionFile file) {
        return file.source().body().strip();
    }
}
