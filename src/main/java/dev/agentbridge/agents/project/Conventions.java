package dev.agentbridge.agents.project;

import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Where one vendor keeps a project's instructions and skills, and which of a project's files its CLI loads by itself. */
public interface Conventions {
    Conventions NONE = new Conventions() {};

    /** When a delegated run loads the skills and commands of its own vendor. */
    enum SkillLoading {
        ALWAYS,
        IN_TRUSTED_WRITES,
        NEVER
    }

    /**
     * Returns the repository's instructions for this vendor. The user's personal files are not among them.
     *
     * @param unreadable is told of each file that belongs among them but can't be read
     */
    default List<InstructionFile> instructions(Project project, Consumer<Path> unreadable) {
        return List.of();
    }

    /**
     * Picks the instruction files, of any vendor, that this agent must not be sent: those that its CLI loads by itself,
     * and those that the user's settings keep from it.
     */
    default Predicate<Path> needsNoCopyOf(Project project) {
        return file -> false;
    }

    /** Returns the project's skills and commands for this vendor. Of two with one name, the one that counts is first. */
    default List<Skill> skills(Project project) {
        return List.of();
    }

    default SkillLoading skillLoading() {
        return SkillLoading.NEVER;
    }
}
