package dev.agentbridge.core.admit;

import dev.agentbridge.config.Environment;
import dev.agentbridge.config.Settings;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.model.Advice;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.text.Excerpts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Decides where a job runs. */
public final class Directories {
    private final Settings settings;
    private final Environment environment;
    private @Nullable Path temporaryScratch;

    public Directories(Environment environment) {
        this.environment = environment;
        this.settings = new Settings(environment);
    }

    /**
     * Returns the real path of an existing directory. Null gives the default one, which is also where a relative path
     * starts.
     */
    public Path resolve(@Nullable String cwd) {
        if (cwd == null) {
            return existing(settings.workspace(), "The default directory (AGENT_BRIDGE_WORKSPACE)");
        }
        return resolve(cwd, null);
    }

    /** Like {@link #resolve(String)}, but a relative path starts at {@code base} if there is one. */
    public Path resolve(String cwd, @Nullable Path base) {
        return existing(environment.resolve(cwd, base == null ? settings.workspace() : base), "The path");
    }

    public Path existing(Path directory, String what) {
        if (Files.isDirectory(directory)) {
            return Folders.real(directory);
        }
        if (directory.toString().contains("?") && !"UTF-8".equals(System.getProperty("sun.jnu.encoding"))) {
            throw new Refusal("Java can't name " + directory + " under this locale. " + Environment.LOCALE_FIX);
        }
        throw new Refusal(what + " \"" + Excerpts.oneLine(directory.toString(), 500)
                + "\" is not an existing directory. " + Advice.NAME_EXISTING_FOLDER);
    }

    /** Where a read-only call runs if nothing ties it to a directory. A host may well have started us in / or the home. */
    public Path forReading(@Nullable Path asked) {
        if (asked != null) {
            return existing(asked, "The path");
        }
        Path usual = resolve(null);
        return isRootOrHome(usual) ? scratch() : usual;
    }

    boolean isRootOrHome(Path directory) {
        return Folders.isRootOrHome(directory, environment.userHome());
    }

    boolean isScratch(Path directory) {
        return directory.equals(Folders.real(usualScratch())) || directory.equals(temporaryScratch());
    }

    /**
     * Returns an empty directory to run in. It is always the same one, because a session can resume only where it
     * began.
     */
    synchronized Path scratch() {
        try {
            return PrivateFiles.createDirectories(usualScratch()).toRealPath();
        } catch (IOException homeIsReadOnly) {
            try {
                if (temporaryScratch == null) {
                    temporaryScratch =
                            Files.createTempDirectory("agent-bridge-scratch").toRealPath();
                    temporaryScratch.toFile().deleteOnExit();
                }
                return temporaryScratch;
            } catch (IOException e) {
                throw new Refusal("No directory was given, and no scratch directory can be made (" + e + "). "
                        + Advice.USE_PROJECT_FOLDER);
            }
        }
    }

    private synchronized @Nullable Path temporaryScratch() {
        return temporaryScratch;
    }

    private Path usualScratch() {
        return environment.stateDirectory().resolve("scratch");
    }
}
