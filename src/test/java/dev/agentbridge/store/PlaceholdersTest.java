package dev.agentbridge.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.testing.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class PlaceholdersTest {

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    @SuppressWarnings("try")
    void onlyWhatIsNewEmptyAndReadOnlyIsRemoved() throws IOException {
        placeholder("old");
        Files.createDirectory(at(".tool"));
        Path elsewhere = placeholder("../elsewhere/rc");

        try (Placeholders expected = expect("old", "new", "touched", "filled", "folder", "folder/rc", "link/rc")) {
            placeholder("new");
            placeholder("folder/rc");
            placeholder("unlisted");
            sandbox.write("touched", "");
            Files.setPosixFilePermissions(sandbox.write("filled", "text"), Set.of(PosixFilePermission.OWNER_READ));
            Files.createSymbolicLink(at("link"), elsewhere.getParent());
            Files.createDirectories(at("deep/.tool/.drafts"));
        }

        assertThat(sandbox.workspace().toFile().list())
                .containsExactlyInAnyOrder("old", ".tool", "unlisted", "touched", "filled", "link", "deep");
        assertThat(at("deep")).isEmptyDirectory();
        assertThat(elsewhere).exists();
    }

    @Test
    @SuppressWarnings("try")
    void aSweepLeavesThoseOfALiveRun() throws IOException {
        try (Placeholders expected = expect("rc")) {
            placeholder("rc");
            Placeholders.sweep(sandbox.state());

            assertThat(at("rc")).exists();
        }
    }

    private Placeholders expect(String... names) {
        return Placeholders.expect(
                new Placeholders.Kinds(
                        Stream.of(names).map(this::at).toList(), sandbox.workspace(), List.of(".tool", ".drafts")),
                sandbox.state());
    }

    private Path placeholder(String name) throws IOException {
        return Files.setPosixFilePermissions(sandbox.write(name, ""), Set.of(PosixFilePermission.OWNER_READ));
    }

    private Path at(String name) {
        return sandbox.workspace().resolve(name);
    }
}
