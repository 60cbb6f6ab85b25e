package dev.agentbridge.model;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RelocationTest {
    private final Relocation places =
            new Relocation(Path.of("/home/me/app"), Path.of("/copies/$1/app"), Path.of("/home/me"));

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
