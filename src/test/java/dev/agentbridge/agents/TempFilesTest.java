package dev.agentbridge.agents;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.agentbridge.disk.FileMutex;
import dev.agentbridge.testing.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class TempFilesTest {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void aSweepRemovesOnlyWhatNobodyHolds() throws IOException {
        Path crashed = sandbox.write(sandbox.temp().resolve("agent-bridge-run-1/lock"), "")
                .getParent();
        sandbox.write(crashed.resolve("mcp.json"), "{}");
        Path starting = Files.createDirectory(sandbox.temp().resolve("agent-bridge-run-2"));
        Path foreign = sandbox.write(sandbox.temp().resolve("other/lock"), "");
        Files.createSymbolicLink(sandbox.temp().resolve("agent-bridge-run-3"), foreign.getParent());

        try (TempFiles files = new TempFiles(sandbox.environment())) {
            Path live = files.write("live", new byte[1]);
            TempFiles.sweep(sandbox.environment());

            assertThat(crashed).doesNotExist();
            assertThat(List.of(live, starting, foreign)).allMatch(Files::exists);
        }
    }

    @Test
    void aSweepDoesNotBringBackALockFileThatItsOwnerHasJustRemoved() {
        Path lock = sandbox.temp().resolve("lock");

        assertThatIOException().isThrownBy(() -> FileMutex.isFree(lock));
        assertThat(lock).doesNotExist();
    }

    @Test
    void aDirectoryThatMayBeAboutToBeLockedIsRemovedOnlyOnceItIsOld() throws IOException {
        List<Path> directories = List.of(
                Files.createDirectory(sandbox.temp().resolve("agent-bridge-run-1")),
                sandbox.write(sandbox.temp().resolve("agent-bridge-run-2/lock"), "")
                        .getParent(),
                // Earlier releases locked the file under this name, and then renamed it.
                sandbox.write(sandbox.temp().resolve("agent-bridge-run-3/lock.new"), "")
                        .getParent());

        TempFiles.sweep(sandbox.environment());
        assertThat(directories).allMatch(Files::exists);

        for (Path directory : directories) {
            Files.setLastModifiedTime(directory, FileTime.fromMillis(0));
        }
        TempFiles.sweep(sandbox.environment());
        assertThat(directories).noneMatch(Files::exists);
    }

    @Test
    void anOldDirectoryThatIsStillLockedIsSpared() throws IOException {
        try (TempFiles files = new TempFiles(sandbox.environment())) {
            Files.setLastModifiedTime(files.directory(), FileTime.fromMillis(0));
            TempFiles.sweep(sandbox.environment());

            assertThat(files.directory()).exists();
        }
    }

    @Test
    void theChosenDirectoryIsMadeAndKeptPrivate() throws IOException {
        Path chosen = sandbox.root().resolve("new/temp");
        sandbox.set("AGENT_LOCAL_BRIDGE_TEMP_DIR", chosen);

        try (TempFiles files = new TempFiles(sandbox.environment())) {
            assertThat(files.directory()).hasParent(chosen);
            assertThat(Files.getPosixFilePermissions(files.directory()))
                    .isEqualTo(PosixFilePermissions.fromString("rwx------"));
        }
        assertThat(chosen).isEmptyDirectory();
    }
}
