package dev.agentbridge.workspace.copy;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.agentbridge.workspace.tree.Entry;
import dev.agentbridge.workspace.tree.Stat;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Only Windows has junctions, so the survey of one is made up here. */
class TreeSurveyTest {
    @Test
    void aJunctionIsNamedByItsPathInTheWorkspace() {
        TreeSurvey packages = entry(
                "node_modules",
                Entry.Kind.DIRECTORY,
                entry("plain", Entry.Kind.FILE),
                entry("lib", Entry.Kind.SKIPPED));

        assertThatThrownBy(entry("app", Entry.Kind.DIRECTORY, packages)::requireNoJunction)
                .hasMessageStartingWith(Path.of("node_modules", "lib") + " is a junction");
    }

    private static TreeSurvey entry(String name, Entry.Kind kind, TreeSurvey... children) {
        return new TreeSurvey(Path.of(name), new Stat(kind, 0, 0, 0, 0, 0), List.of(children), false, 0, 0);
    }
}
