package dev.agentbridge.agents;

import dev.agentbridge.config.Environment;
import java.nio.file.Path;
import java.util.Optional;

/**
 * How a vendor's program chooses the folder that holds its login. A user with two accounts has two such folders.
 *
 * @param variable the environment variable that names the folder
 * @param usualName the folder in the home directory that is used when the variable is not set
 */
public record LoginFolder(String variable, String usualName) {
    /** Returns the folder that this environment selects, or empty if that is the usual folder. */
    public Optional<Path> unusualIn(Environment environment) {
        Path usual = environment.userHome().resolve(usualName).normalize();
        return environment.path(variable).map(Path::normalize).filter(folder -> !folder.equals(usual));
    }
}
