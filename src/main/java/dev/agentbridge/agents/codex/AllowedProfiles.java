package dev.agentbridge.agents.codex;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.agents.codex.AppServer.Course;
import dev.agentbridge.json.JsonView;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.AgentHealth;
import dev.agentbridge.model.Refusal;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The permission profiles to which an administrator has limited Codex. Where there is such a list, Codex ignores
 * {@code --sandbox} without a word and uses the administrator's default profile, which may let a read-only job write. So
 * a run has to select one of the listed profiles by name.
 *
 * @param listedBy where the list comes from, for a refusal
 */
record AllowedProfiles(String listedBy, List<String> names) {
    private static final String QUESTION = "\"method\":\"configRequirements/read\"";

    /** A personal plan is answered at once. For a company's, Codex tries for 20 seconds to fetch the requirements. */
    private static final Duration TIMEOUT = Duration.ofSeconds(25);

    /** An earlier Codex ignores the list. */
    private static final int LEAST_MINOR = 138;

    /** Returns the list in this machine's requirements, or empty if they have none. It starts no program. */
    static Optional<AllowedProfiles> onMachine(CodexSettings settings) {
        CodexSettings.Layer requirements = settings.requirements();
        JsonNode listed = requirements.table().path("allowed_permission_profiles");
        List<String> names = listed.propertyStream()
                .filter(profile -> profile.getValue().asBoolean())
                .map(Map.Entry::getKey)
                .toList();
        return listed.isMissingNode()
                ? Optional.empty()
                : Optional.of(new AllowedProfiles(requirements.file().toString(), names));
    }

    /**
     * Asks Codex for the list, because it may also come with a company's account, from where only Codex can fetch it. No
     * model is called. If Codex names no list, the one on this machine counts. Throws a {@link Refusal} if there may be
     * a list that Codex could not tell us, since the run might then fetch it after all.
     */
    static Optional<AllowedProfiles> inForce(CodexSettings settings, CodexCredentials credentials) throws IOException {
        AppServer.Exchange<AllowedProfiles> asked = ask(credentials);
        if (asked.course() == Course.CRASHED) {
            asked = ask(credentials);
        }
        if ((asked.course() == Course.CRASHED || asked.course() == Course.FAILED) && mayHaveCompanys(credentials)) {
            throw new Refusal("Codex did not say which permission profiles your account allows. A company's list of"
                    + " them would replace this job's sandbox, so the job was not started. Check that `codex` starts"
                    + " in a terminal and try again, or ask another agent.");
        }
        return asked.value().or(() -> onMachine(settings));
    }

    private static AppServer.Exchange<AllowedProfiles> ask(CodexCredentials credentials) throws IOException {
        return AppServer.exchange(credentials, QUESTION, TIMEOUT, AllowedProfiles::inReply);
    }

    /**
     * Only the login's token names its plan, and we never read a token, so any ChatGPT login counts. It does so even if
     * runs go to another provider, because Codex fetches the requirements all the same.
     */
    private static boolean mayHaveCompanys(CodexCredentials credentials) {
        String version =
                credentials.cli().ask(credentials.variables(), "--version").stdout();
        if (CodexVersion.in(version)
                .filter(found -> found.isBefore(LEAST_MINOR))
                .isPresent()) {
            return false;
        }
        AgentHealth.Login login = credentials.storedLogin();
        return login != AgentHealth.Login.API_KEY && login != AgentHealth.Login.NONE;
    }

    private static Optional<AllowedProfiles> inReply(JsonView result) {
        JsonView listed = result.get("requirements").get("allowedPermissionProfiles");
        List<String> names = listed.names().stream()
                .filter(name -> listed.get(name).isTrue())
                .toList();
        return listed.isObject() ? Optional.of(new AllowedProfiles("Your company's policy", names)) : Optional.empty();
    }

    /**
     * Returns the built-in profile that gives this access. Throws a {@link Refusal} if it isn't listed.
     *
     * @param needsOwn true if only a profile of our own making would do, which no administrator can have listed
     */
    String builtInFor(Access access, boolean needsOwn) {
        String builtIn = access.mayWrite() ? ":workspace" : ":read-only";
        if (needsOwn || !names.contains(builtIn)) {
            throw new Refusal(listedBy + " lists the permission profiles that Codex may use, and this call"
                    + (needsOwn ? " needs one of its own" : " needs " + builtIn) + ". Ask another agent.");
        }
        return builtIn;
    }
}
