package dev.agentbridge.disk;

import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.util.Objects;

/** Puts a failure into words for the user. For the most common ones, the JDK's own message is only the path. */
public final class IoErrors {
    private IoErrors() {}

    /** Returns a part of a sentence, such as {@code permission denied: /srv/app}. */
    public static String describe(Exception failure) {
        String message = Objects.toString(failure.getMessage(), "");
        if (failure instanceof AccessDeniedException) {
            return "permission denied: " + message;
        } else if (failure instanceof NoSuchFileException) {
            return "no such file: " + message;
        } else if (failure instanceof FileAlreadyExistsException) {
            return "a file is in the way: " + message;
        }
        boolean namesNoCause =
                message.isEmpty() || (failure instanceof FileSystemException file && file.getReason() == null);
        return namesNoCause ? (failure.getClass().getSimpleName() + " " + message).strip() : message;
    }
}
