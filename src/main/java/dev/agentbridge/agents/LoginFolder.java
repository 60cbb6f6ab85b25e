package dev.agentbridge.agents;

import dev.agentbridge.config.Environment;
import java.nio.file.Path;
import java.util.Optional;

/**
 * How a vendor's program chooses the folder that holds its login. A user with two accounts has two such folders.
 *
 * @param variable names the folder
 * @param usualName the folder in the home directory that is used when the variable is not set
 */
public record LoginFolder(String variable, String usualName) {
    /** The folder that these variables select, unless it is the usual one. */
    public Optional<Path> unusualIn(Environment environment) {
        Path usual = environment.userHome().resolve(usualName).normalize();
        return environment.path(variable).map(Path::normalize).filter(folder -> !folder.equals(usual));
    }
}
