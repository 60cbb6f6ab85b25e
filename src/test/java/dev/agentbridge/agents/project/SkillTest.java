package dev.agentbridge.agents.project;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SkillTest {
    private static final Skill NOTES =
            new Skill("notes", new MarkdownFile(Path.of("SKILL.md"), "", "$1 then $0, for $5: $ARGUMENTS"));

    @ParameterizedTest
    @CsvSource({
        "/notes, true",
        "Then run /notes., true",
        "Use $notes, true",
        "Use the `notes` skill, true",
        "Load the skill notes first, true",
        "Write release notes, false",
        "Use the release-notes skill, false",
        "Edit /notes/a.md and docs/notes and /notes.md, false",
        "> Run /notes, false"
    })
    void aTaskNamesASkillOnlyAsOne(String task, boolean named) {
        assertThat(NOTES.isNamedIn(task)).isEqualTo(named);
    }

    @Test
    void theArgumentsAreTheRestOfTheFirstParagraph() {
        assertThat(NOTES.argumentsIn("/notes 'a b' $0\n\nMore.").map(NOTES::textFor))
                .contains("$0 then a b, for $5: 'a b' $0");
        assertThat(NOTES.argumentsIn("/notes-old a")).isEmpty();
        assertThat(NOTES.argumentsIn("Run /notes a")).isEmpty();
    }

    @Test
    void aHeaderIsReadHoweverItsEditorSavedIt(@TempDir Path folder) throws IOException {
        String text = "---\nallowed-tools:\n  - Write\n- Edit\ndescription: >\n  Keeps\n  notes\n---\nBody\n---\n";
        for (byte[] saved : List.of(
                text.getBytes(UTF_8),
                text.replace("\n", "\r").getBytes(UTF_8),
                ("\uFEFF" + text.replace("\n", "\r\n")).getBytes(UTF_8),
                text.getBytes(UTF_16))) {
            Files.write(folder.resolve("SKILL.md"), saved);

            MarkdownFile file = Skill.at(folder).orElseThrow().file();

            assertThat(file.setting("description")).isEqualTo("Keeps notes");
            assertThat(file.withoutSetting("allowed-tools").text())
                    .isEqualTo("---\ndescription: >\n  Keeps\n  notes\n---\nBody\n---\n");
        }
    }
}
