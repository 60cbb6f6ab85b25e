package dev.agentbridge.core.admit;

import dev.agentbridge.model.Brief;
import dev.agentbridge.model.Target;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * An agent that is to get some text, with what decides which rules apply to it.
 *
 * @param host the vendor whose program asked, whose denials apply too
 * @param directory the user's directory that the text is about
 */
public record Recipient(Target target, @Nullable String host, Path directory) {
    public static Recipient of(Brief brief) {
        return new Recipient(brief.target(), brief.host(), brief.origin());
    }
}
