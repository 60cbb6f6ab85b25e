package dev.agentbridge.agents.codex;

import dev.agentbridge.agents.AgentRun;
import dev.agentbridge.text.Excerpts;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Notices when an administrator's requirements overrule a run's arguments. Codex then only warns, and goes on with other
 * permissions than the job's. {@link AllowedProfiles} covers the one requirement that Codex applies without a warning.
 */
final class OverruledSettings {
    private static final Pattern OVERRULED = Pattern.compile(
            "(?s)Configured value for `(\\w{1,60})` is disallowed by requirements;(?:.*Details:)? (.*)");

    private final AgentRun run;
    private final Set<String> overruled = new HashSet<>();

    OverruledSettings(AgentRun run) {
        this.run = run;
    }

    /** Stops the run if it has lost the job's permissions, and notes any other setting that was overruled. */
    void warned(String warning) {
        Matcher matcher = OVERRULED.matcher(warning);
        if (!matcher.matches() || !overruled.add(matcher.group(1))) {
            return;
        }
        String reason = Excerpts.oneLine(run.transcript().withoutSecrets(matcher.group(2)), 400);
        // With both of the last two overruled, a model could approve a command outside the sandbox.
        if (overruled.contains("permission_profile")
                || overruled.contains("sandbox_mode")
                || overruled.containsAll(List.of("approval_policy", "approvals_reviewer"))) {
            run.abort("An administrator's requirements don't let Codex run with this job's permissions. It said: "
                    + reason + ". Ask another agent.");
        } else {
            run.transcript().note("An administrator's requirements changed one of Codex's settings: " + reason + ".");
        }
    }
}
