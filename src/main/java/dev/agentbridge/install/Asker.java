package dev.agentbridge.install;

import java.util.Optional;

/** Puts a question to the person who installs. */
@FunctionalInterface
public interface Asker {
    /** For an install that nobody attends. */
    Asker NOBODY = question -> Optional.empty();

    /** Returns their yes or no, or empty if there is no answer. */
    Optional<Boolean> answer(String question);
}
