package dev.agentbridge.workspace.copy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.workspace.tree.BytePath;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** Cloning only saves space, so a file that can't be cloned must be left to an ordinary copy. */
class ClonesTest {
    private static final Path PLAIN = Path.of("plain.png");

    @Test
    void aCloningProgramThatCannotStartLeavesEveryFileToTheCaller() throws IOException {
        Clones clones = new Clones((files, directory) -> {
            throw new IOException("an argument holds characters that Java can't pass on under this locale");
        });

        assertThat(clones.cloneLargest(Map.of(PLAIN, 400_000L), Path.of("copy")))
                .isEmpty();
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void aNameThatTheLocaleCannotSpellDoesNotKeepTheOthersFromBeingCloned() throws IOException {
        Path latin = new BytePath("caf\u00e9.png").in(Path.of("/"));

        assertThat(new Clones((files, directory) -> true)
                        .cloneLargest(Map.of(PLAIN, 400_000L, latin, 400_000L), Path.of("copy")))
                .containsExactly(PLAIN);
    }
}
