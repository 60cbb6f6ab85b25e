package dev.agentbridge.core.admit;

import dev.agentbridge.agents.Agent;
import dev.agentbridge.agents.RepositoryTrust;
import dev.agentbridge.agents.host.Background;
import dev.agentbridge.agents.project.Conventions;
import dev.agentbridge.agents.project.Project;
import dev.agentbridge.agents.project.Skill;
import dev.agentbridge.model.Brief;
import dev.agentbridge.text.Excerpts;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The project's skills and commands that the agent's CLI won't load. A write in a trusted repository gets them as text.
 * Any other job gets a note in its receipt if its task names one.
 */
record MissingSkills(Brief brief, Project project, Disclosure disclosure) {
    private static final String INTRODUCTION = "This repository has skills and commands that your program doesn't"
            + " load. Follow one when the task calls for it. Its paths start at its own folder or at the project's,"
            + " and !`command` in it stands for the output of that command, which you have to run.";

    private static final int MOST_NAMED = 5;

    /** {@code handed} is what {@link #handedToCliOf} returned. */
    ProjectGuidance.Part of(Agent agent, List<Conventions> vendors, List<Skill> handed) {
        RepositoryTrust trust = new RepositoryTrust(agent.cli());
        boolean trusted = trust.grantsAllTo(brief);
        Set<String> known = loadedBy(agent.conventions(), handed);
        List<Skill> missing = vendors.stream()
                .flatMap(vendor -> vendor.skills(project).stream())
                .filter(skill -> !Background.Instructions.areIn(brief.task(), skill.name()) && known.add(skill.name()))
                .toList();
        List<Skill> named =
                missing.stream().filter(skill -> skill.isNamedIn(brief.task())).toList();
        if (trusted) {
            return offered(named, missing);
        }
        return named.isEmpty()
                ? ProjectGuidance.Part.NONE
                : new ProjectGuidance.Part(
                        "",
                        List.of(),
                        List.of("The task names " + titles(named) + " of this project, which " + agent.name()
                                + " was not given. " + trust.adviceFor(brief)));
    }

    /** Returns the skills of the agent's own vendor that its CLI loads only because we hand them to it. */
    List<Skill> handedToCliOf(Agent agent) {
        Conventions receiver = agent.conventions();
        if (receiver.skillLoading() != Conventions.SkillLoading.IN_TRUSTED_WRITES
                || !new RepositoryTrust(agent.cli()).grantsAllTo(brief)) {
            return List.of();
        }
        return receiver.skills(project).stream()
                .filter(skill ->
                        isInProject(skill) && !disclosure.withholds(skill.file().path()))
                .toList();
    }

    /** Returns the names of the skills that the agent's CLI loads by itself. */
    private Set<String> loadedBy(Conventions receiver, List<Skill> handed) {
        Stream<Skill> loaded = receiver.skillLoading() == Conventions.SkillLoading.ALWAYS
                ? receiver.skills(project).stream()
                : handed.stream().filter(this::reachesModel);
        return loaded.map(Skill::name).collect(Collectors.toCollection(HashSet::new));
    }

    /** The CLI expands a call only at the very start of its task, and offers its model only some skills. */
    private boolean reachesModel(Skill skill) {
        boolean startsWithCall =
                brief.context().isEmpty() && skill.argumentsIn(brief.task()).isPresent();
        return startsWithCall ? skill.expandableCallIn(brief.task()).isPresent() : skill.mayBeChosenByModel();
    }

    /** A link may lead to any of the user's files, and a repository must not be able to have those sent. */
    private boolean isInProject(Skill skill) {
        return project.holds(skill.file().path());
    }

    /** Attaches those that the task names. A new session is also told of the other skills, and may read them. */
    private ProjectGuidance.Part offered(List<Skill> named, List<Skill> missing) {
        FileOffer offer = new FileOffer(project, disclosure);
        for (Skill skill : named) {
            if (!isInProject(skill)) {
                offer.omit(skill.title(), "its file is a link out of the repository");
                continue;
            }
            offer.attach(
                    skill.file().path(),
                    skill.argumentsIn(brief.task())
                            .map(skill::textFor)
                            .orElse(skill.file().body().strip()),
                    skill.title());
        }
        if (brief.sessionId() == null) {
            missing.stream()
                    .filter(this::isInProject)
                    .filter(skill -> !named.contains(skill) && !skill.isCommand() && skill.mayBeChosenByModel())
                    .forEach(skill -> offer.name(
                            skill.file().path(),
                            skill.title() + ". " + skill.file().setting("description")));
        }
        return offer.under(INTRODUCTION);
    }

    private static String titles(List<Skill> skills) {
        List<String> titles = skills.stream()
                .limit(MOST_NAMED)
                .map(skill -> Excerpts.oneLine(skill.title(), 80))
                .collect(Collectors.toList());
        if (skills.size() > MOST_NAMED) {
            titles.add(skills.size() - MOST_NAMED + " more");
        }
        return Excerpts.listed(titles, "and");
    }
}
