package dev.agentbridge.agents;

import dev.agentbridge.config.Environment;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * How a vendor's program chooses the folder that holds its login. A user with two accounts has two such folders.
 *
 * @param variable the environment variable that names the folder
 * @param usualName the folder in the home directory that is used when the variable is not set
 * @param logIn the arguments with which a user logs the program in
 * @param withoutRivals removes the inherited variables that the program would silently prefer to a folder's login
 */
public record LoginFolder(String variable, String usualName, String logIn, UnaryOperator<Environment> withoutRivals) {
    /** Returns the folder that this environment selects, or empty if that is the usual folder. */
    public Optional<Path> unusualIn(Environment environment) {
        Path usual = environment.userHome().resolve(usualName).normalize();
        return environment.path(variable).map(Path::normalize).filter(folder -> !folder.equals(usual));
    }

    /**
     * Returns the environment in which the program runs on the login in this folder and on no other. The program may
     * find its keychain item by the variable's text. So an environment that selects the folder already keeps its own
     * spelling, and the usual folder is selected by no variable at all.
     */
    Environment selecting(String home, Environment inherited) {
        Environment alone = withoutRivals.apply(inherited);
        Environment selected = alone.with(variable, home);
        if (unusualIn(selected).equals(unusualIn(inherited))) {
            return alone;
        }
        return unusualIn(selected).isEmpty() ? alone.without(variable) : selected;
    }
}
