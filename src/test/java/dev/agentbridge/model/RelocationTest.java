package dev.agentbridge.model;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RelocationTest {
    private final Relocation places =
            new Relocation(Path.of("/home/me/app"), List.of(), Path.of("/copies/$1/app"), Path.of("/home/me"));

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        Edit /home/me/app/a.txt     | Edit /copies/$1/app/a.txt
        It is in /home/me/app.      | It is in /copies/$1/app.
        (`~/app/a`, "/home/me/app") | (`/copies/$1/app/a`, "/copies/$1/app")
        file:///home/me/app/a       | file:///copies/$1/app/a
        /home/me/app.old /home/me/app-2 /home/me/appé /mnt/home/me/app | /home/me/app.old /home/me/app-2 /home/me/appé /mnt/home/me/app
        """)
    void onlyTheWholeRootIsReplacedBothWays(String original, String copied) {
        assertThat(places.inCopy(original)).isEqualTo(copied);
        assertThat(places.inOriginal(copied)).isEqualTo(original.replace("~", "/home/me"));
    }

    @Test
    void eachSpellingBecomesTheSameSpellingOfTheCopy() {
        Relocation spaced =
                new Relocation(Path.of("/h/my app"), List.of(Path.of("/link")), Path.of("/h/c/my app"), Path.of("/h"));

        assertThat(spaced.inCopy("cd /h/my\\ app; ls \"$HOME/my app\" ~/my\\ app/a /link/a"))
                .isEqualTo("cd /h/c/my\\ app; ls \"$HOME/c/my app\" ~/c/my\\ app/a /h/c/my app/a");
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
                        "/copies/$1/app/.venv/bin:/bin",
                        "VIRTUAL_ENV",
                        "/copies/$1/app/.venv",
                        "NOTE",
                        "/home/me/app"));
    }
}
