package dev.agentbridge.agents.codex;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.json.JsonView;
import dev.agentbridge.model.Access;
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
    private static final Duration TIMEOUT = Duration.ofSeconds(5);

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
     * model is called. If Codex names no list, the one on this machine counts.
     */
    static Optional<AllowedProfiles> inForce(CodexSettings settings, CodexCredentials credentials) throws IOException {
        return AppServer.ask(credentials, QUESTION, TIMEOUT, AllowedProfiles::inReply)
                .or(() -> onMachine(settings));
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
