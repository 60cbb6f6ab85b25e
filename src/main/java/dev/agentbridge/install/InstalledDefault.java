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
 * The default that the installed launcher gives to a login's variable. Earlier releases recorded it nowhere else.
 *
 * @param folder empty if the launcher leaves the variable unset
 * @param sparesHost false for a release that gave the default to the vendor's own program too, and kept one set of
 *     limits and caps for all logins
 */
record InstalledDefault(Optional<String> folder, boolean sparesHost) {
    /** Empty when nothing that could start the program is installed. */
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
