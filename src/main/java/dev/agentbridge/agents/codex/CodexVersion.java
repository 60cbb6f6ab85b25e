package dev.agentbridge.agents.codex;

import dev.agentbridge.agents.VendorCli;
import dev.agentbridge.model.Refusal;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Refuses the calls that an old version of Codex can't run safely. */
final class CodexVersion {
    private static final int LEAST_MINOR = 172;
    private static final Pattern VERSION = Pattern.compile("(\\d{1,9})\\.(\\d{1,9})\\.[\\w.+-]{1,40}");

    private CodexVersion() {}

    /**
     * Throws a {@link Refusal} if Codex is too old. Asking for the version takes about a tenth of a second. The version
     * isn't cached, because a version manager can change which program a path starts without touching the file there.
     *
     * @param risk the end of a sentence that begins "Before 0.172, Codex"
     */
    static void require(CodexCredentials credentials, String risk) {
        VendorCli.Printed printed = credentials.cli().ask(credentials.variables(), "--version");
        Matcher version = VERSION.matcher(printed.stdout());
        String why = " Before 0." + LEAST_MINOR + ", Codex " + risk + ".";
        if (!printed.succeeded()) {
            throw new Refusal("`" + credentials.cli().require() + " --version` gave no version." + why
                    + " Run that command in a terminal to see what is wrong.");
        }
        // Every old Codex prints its version, so a wrapper that succeeds without printing one is let through.
        if (version.find()
                && Integer.parseInt(version.group(1)) == 0
                && Integer.parseInt(version.group(2)) < LEAST_MINOR) {
            throw new Refusal("Codex " + version.group() + " is too old for this call." + why
                    + " Update it (npm install -g @openai/codex), or ask another agent.");
        }
    }
}
