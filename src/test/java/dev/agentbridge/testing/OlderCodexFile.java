package dev.agentbridge.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Conversations that older versions of Codex recorded against a scripted API. */
public final class OlderCodexFile {
    private OlderCodexFile() {}

    public static String id(String version) throws IOException {
        return Jsons.parse(text(version).lines().findFirst().orElseThrow())
                .findValue("id")
                .asText();
    }

    /** Puts that version's recording among Codex's sessions, as a conversation in the workspace, with more rows after it. */
    public static Path write(Sandbox sandbox, String version, Object... more) throws IOException {
        StringBuilder rows = new StringBuilder(
                text(version).replace("/repo", sandbox.workspace().toString()));
        for (Object row : more) {
            rows.append(row).append('\n');
        }
        return sandbox.write(
                sandbox.home()
                        .resolve(".codex/sessions/2027/01/02/rollout-2027-01-02T10-12-07-" + id(version) + ".jsonl"),
                rows.toString());
    }

    private static String text(String version) throws IOException {
        return Files.readString(Path.of("src/test/resources/conversations/codex-" + version + ".jsonl"));
    }
}
