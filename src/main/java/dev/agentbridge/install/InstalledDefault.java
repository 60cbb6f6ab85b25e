package dev.agentbridge.install;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentbridge.agents.host.Layout;
import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.OperatingSystem;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * The default value that the installed launcher gives to the variable that names a login's folder. It is read from the
 * launcher because earlier releases recorded it nowhere else.
 *
 * @param folder the default, or empty if the launcher leaves the variable unset
 * @param sparesHost true if the default is not applied when the vendor's own program is the host. It is false for a
 *     release that applied the default there too, and that kept one set of limits and caps for all logins
 */
record InstalledDefault(Optional<String> folder, boolean sparesHost) {
    /** Returns empty if no launcher is installed. On Windows, the file of Java arguments takes the launcher's place. */
    static Optional<InstalledDefault> of(String variable, Layout layout) {
        String text;
        try {
            text = new String(
                    Files.readAllBytes(OperatingSystem.WINDOWS ? layout.argumentFile() : layout.launcher()), UTF_8);
        } catch (IOException notInstalled) {
            return Optional.empty();
        }
        if (!text.contains("-jar")) {
            return Optional.empty();
        }
        return Optional.of(OperatingSystem.WINDOWS ? inArguments(variable, text) : inScript(variable, text));
    }

    private static InstalledDefault inArguments(String variable, String text) {
        return new InstalledDefault(
                find(Pattern.quote(Environment.DEFAULT_PROPERTY + variable) + "=(.*)\"", text)
                        .map(folder -> folder.replace("\\\\", "\\")),
                text.contains(Environment.UNLESS_PROPERTY + variable));
    }

    private static InstalledDefault inScript(String variable, String text) {
        return new InstalledDefault(
                find("export " + variable + "=(.*); fi", text)
                        // Release 0.1.0 kept the folder in a variable of the script's own.
                        .flatMap(word -> find("^\"\\$(\\w+)\"$", word)
                                .map(own -> find("(?m)^" + own + "=(.*)", text))
                                .orElse(Optional.of(word)))
                        .map(word -> word.replaceAll("\\\\(')|'", "$1"))
                        .filter(folder -> !folder.isEmpty()),
                text.contains("$" + variable + "$"));
    }

    private static Optional<String> find(String regex, String text) {
        return Pattern.compile(regex).matcher(text).results().findFirst().map(found -> found.group(1));
    }
}
