package dev.agentbridge.agents;

import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.model.Relocation;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * The places where agent-bridge keeps the content of the user's files, including files that a denial covers. The user's
 * denials don't name these places, so we have to hide them from an agent ourselves.
 */
public final class OurCopies {
    private final Environment environment;

    public OurCopies(Environment environment) {
        this.environment = environment;
    }

    /**
     * Lists the folders of snapshots, stored jobs and private copies, except the one that holds {@code workplace},
     * where the agent works.
     */
    public List<Path> stores(Path workspace, Path workplace) throws IOException {
        Path state = Folders.real(environment.stateDirectory());
        Path copies = Folders.real(state.resolve("copies"));
        List<Path> stores = new ArrayList<>(List.of(state.resolve("snapshots"), state.resolve("jobs")));
        stores.addAll(workplace.startsWith(copies) ? PrivateFiles.list(copies) : List.of(copies));
        Folders.upFrom(workspace)
                .flatMap(folder -> Stream.ofNullable(
                        folder.toFile().listFiles((parent, name) -> name.startsWith(Relocation.FOLDER_PREFIX))))
                .flatMap(Stream::of)
                .map(File::toPath)
                .forEach(stores::add);
        return stores.stream()
                .filter(store -> Files.isReadable(store) && !workplace.startsWith(store))
                .toList();
    }
}
