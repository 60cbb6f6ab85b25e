package dev.agentbridge.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RelocationTest {
    private final Relocation places =
            new Relocation(Path.of("/home/me/app"), List.of(), Path.of("/copies/1/app"), Path.of("/home/me"));

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        Edit /home/me/app/a.txt     | Edit /copies/1/app/a.txt
        It is in /home/me/app.      | It is in /copies/1/app.
        (`~/app/a`, "/home/me/app") | (`/copies/1/app/a`, "/copies/1/app")
        file:///home/me/app/a       | file:///copies/1/app/a
        /home/me/app.old /home/me/app-2 /home/me/appé /mnt/home/me/app | /home/me/app.old /home/me/app-2 /home/me/appé /mnt/home/me/app
        """)
    void onlyTheWholeRootIsReplacedBothWays(String original, String copied) {
        assertThat(places.inCopy(original)).isEqualTo(copied);
        assertThat(places.inOriginal(copied)).isEqualTo(original.replace("~", "/home/me"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '^', textBlock = """
        /h/my app    | /h/c/my app   | cd /h/my\\ app            | cd /h/c/my\\ app
        /h/my app    | /h/c/my app   | ls "$HOME/my app"        | ls "$HOME/c/my app"
        /h/my app    | /h/c/my app   | ls "$HOME"/'my app'/a    | ls "$HOME"/c/'my app'/a
        /h/my app    | /h/c/my app   | ls ~/my" "app/a          | ls ~/c/my" "app/a
        /w/a b/app   | /h/c/app      | ls /w/'a b'/app          | ls /h/c/app
        /w/a b/app   | /h/c/app      | ls /w/"a b/app/x y"      | ls /h/c"/app/x y"
        /w/a b/app   | /h/c/app      | ls '/w/a b'/app          | ls '/h/c'/app
        /w/it's/app  | /h/c/app      | ls '/w/it'"'"'s/app'     | ls '/h/c/app'
        /w/it's/app  | /h/c/app      | ls '/w/it'\\''s/app'      | ls '/h/c/app'
        /w/$1/app    | /w/$1/c/app   | ls "/w/\\$1/app"          | ls "/w/\\$1/c/app"
        /w/app       | /w/é@1/app    | ls /w/app                | ls /w/é@1/app
        /app         | /h/c/app      | ls /app/app              | ls /h/c/app/app
        """)
    void theAuthorsQuotingIsKept(Path original, Path copy, String command, String expected) {
        assertThat(new Relocation(original, List.of(), copy, Path.of("/h")).inCopy(command))
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {" ", "\t", "\n", "'", "\"", "$", "`", "*", "?", "[", "{", ";", "&", "|", "(", ">", "\\", ":"})
    void aCharacterThatNeedsQuotingIsNeverAddedToACommand(String special) {
        Path awkward = Path.of("/h/a" + special + "b/app");
        Path plain = Path.of("/w/app");

        assertThatThrownBy(() -> new Relocation(plain, List.of(), awkward, Path.of("/h")).inCopy("rm -r /w/app/out"))
                .isInstanceOf(Refusal.class);
        assertThat(new Relocation(awkward, List.of(), plain, Path.of("/h")).isSafeInOriginal("rm -r /w/app/out"))
                .isFalse();
    }

    @Test
    void searchPathsMoveAndGitsLocationsGo() {
        assertThat(places.inCopy(Map.of(
                        "PATH",
                        "/home/me/app/.venv/bin:/bin",
                        "VIRTUAL_ENV",
                        "/home/me/app/.venv",
                        "GIT_DIR",
                        "/home/me/app/.git",
                        "NOTE",
                        "/home/me/app")))
                .isEqualTo(Map.of(
                        "PATH",
                        "/copies/1/app/.venv/bin:/bin",
                        "VIRTUAL_ENV",
                        "/copies/1/app/.venv",
                        "NOTE",
                        "/home/me/app"));
    }
}
