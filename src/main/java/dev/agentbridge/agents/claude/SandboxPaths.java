package dev.agentbridge.agents.claude;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.agents.AnchoredGlob;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Reads the lists of paths under {@code sandbox} in one of Claude's settings files. A list is named by its JSON pointer. */
final class SandboxPaths {
    static final String DENY_WRITE = "/filesystem/denyWrite";
    static final String ALLOW_READ = "/filesystem/allowRead";
    static final String ALLOW_WRITE = "/filesystem/allowWrite";
    static final String DENY_READ = "/filesystem/denyRead";
    static final String CREDENTIAL_FILES = "/credentials/files";
    static final List<String> PATH_LISTS = List.of(DENY_READ, DENY_WRITE, ALLOW_READ, ALLOW_WRITE, CREDENTIAL_FILES);

    private SandboxPaths() {}

    /** The places that one file keeps sandboxed commands from reading. A relative path starts at {@code base}. */
    static List<AnchoredGlob> hiddenBy(SettingsSource source, Path base, Path home) {
        return Stream.of(DENY_READ, CREDENTIAL_FILES)
                .flatMap(list -> listed(list, source, base, home))
                .toList();
    }

    /** The places that one file opens again inside the hidden ones. */
    static List<AnchoredGlob> reopenedBy(SettingsSource source, Path base, Path home) {
        return listed(ALLOW_READ, source, base, home).toList();
    }

    static Stream<AnchoredGlob> listed(String list, SettingsSource source, Path base, Path home) {
        return source.json()
                .at("/sandbox" + list)
                .valueStream()
                .map(item -> item.isObject() ? item.path("path") : item)
                .filter(JsonNode::isTextual)
                .flatMap(path -> places(path.asText(), base, home).stream());
    }

    static List<AnchoredGlob> places(String written, Path base, Path home) {
        ClaudeRule asRule = asRule(written);
        return asRule.isRelative() ? List.of(AnchoredGlob.of(base, written)) : asRule.places(base, home);
    }

    static boolean isRelative(String written) {
        return asRule(written).isRelative();
    }

    /** Converts a sandbox path to a rule. An absolute path has one leading slash in the sandbox, and two in a rule. */
    private static ClaudeRule asRule(String written) {
        return new ClaudeRule("Read", written.startsWith("/") ? "/" + written : written);
    }
}
