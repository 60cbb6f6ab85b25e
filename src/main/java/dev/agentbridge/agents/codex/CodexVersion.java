package dev.agentbridge.agents.codex;

import dev.agentbridge.agents.VendorCli;
import dev.agentbridge.model.Refusal;
import java.util.Optional;
import java.util.regex.Pattern;

/** A version of Codex, as {@code codex --version} prints it. */
record CodexVersion(String text, int major, int minor) {
    /** The oldest version that can write, and obey {@code .rules} files, without the risks that {@link #require} is told of. */
    private static final int LEAST_MINOR = 172;

    private static final Pattern VERSION = Pattern.compile("(\\d{1,9})\\.(\\d{1,9})\\.[\\w.+-]{1,40}");

    static Optional<CodexVersion> in(String printed) {
        return VERSION.matcher(printed)
                .results()
                .findFirst()
                .map(found -> new CodexVersion(
                        found.group(), Integer.parseInt(found.group(1)), Integer.parseInt(found.group(2))));
    }

    /** True for a version before 0.{@code otherMinor}. */
    boolean isBefore(int otherMinor) {
        return major == 0 && minor < otherMinor;
    }

    /**
     * Throws a {@link Refusal} if Codex is too old. Asking for the version takes about a tenth of a second. The version
     * isn't cached, because a version manager can change which program a path starts without touching the file there.
     *
     * @param risk the end of a sentence that begins "Before 0.172, Codex"
     */
    static void require(CodexCredentials credentials, String risk) {
        VendorCli.Printed printed = credentials.cli().ask(credentials.variables(), "--version");

        String why = " Before 0." + LEAST_MINOR + ", Codex " + risk + ".";
        if (!printed.succeeded()) {
            throw new Refusal("`" + credentials.cli().require() + " --version` gave no version." + why
                    + " Run that command in a terminal to see what is wrong.");
        }
        // Every old Codex prints its version, so a wrapper that succeeds without printing one is let through.
        CodexVersion version = in(printed.stdout()).orElse(null);
        if (version != null && version.isBefore(LEAST_MINOR)) {
            throw new Refusal("Codex " + version.text() + " is too old for this call." + why
                    + " Update it (npm install -g @openai/codex), or ask another agent.");
        }
    }
}
