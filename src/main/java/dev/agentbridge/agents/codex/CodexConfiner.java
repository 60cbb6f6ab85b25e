package dev.agentbridge.agents.codex;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.agents.VendorCli;
import dev.agentbridge.json.Json;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Relocation;
import dev.agentbridge.process.Command;
import dev.agentbridge.process.Confinement;
import dev.agentbridge.process.Confinement.Level;
import dev.agentbridge.process.Confiner;
import dev.agentbridge.store.Placeholders;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Confines any command with {@code codex sandbox}, which needs no login and calls no model. */
record CodexConfiner(VendorCli cli) implements Confiner {
    static final String NAME = "Codex's sandbox";

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public boolean redirects() {
        return false;
    }

    @Override
    public Confined confine(Command command, Confinement confinement, @Nullable Relocation copy) {
        return confine(command, confinement, "agent-bridge-check");
    }

    Confined confine(Command command, Confinement confinement, String profileName) {
        List<String> arguments = new ArrayList<>(List.of(cli.require().toString(), "sandbox"));
        arguments.addAll(List.of(
                "-c", "permissions." + profileName + "=" + Toml.value(profile(confinement, command.directory()))));
        CodexSandbox.kindOnWindows(cli).ifPresent(kind -> arguments.addAll(List.of("-c", "windows.sandbox=" + kind)));
        arguments.addAll(List.of(
                "--permission-profile", profileName, "--cd", command.directory().toString(), "--"));
        arguments.addAll(command.arguments());

        List<Path> placeholders = confinement.listed(Level.WRITE::equals).stream()
                .flatMap(CodexSandbox::guardedIn)
                .filter(Files::notExists)
                .toList();
        return new Confined(
                new Command(arguments, command.directory(), command.environment()),
                () -> Placeholders.remove(placeholders));
    }

    /** Missing places are left out, since Codex would put a placeholder at each. */
    private static ObjectNode profile(Confinement confinement, Path directory) {
        ObjectNode profile = Json.object();
        ObjectNode filesystem = profile.putObject("filesystem");
        for (Path place : confinement.listed(level -> true)) {
            Level level = confinement.levelOf(place);
            Path parent = place.getParent();
            if (Confinement.isInPlace(place)
                    && level != (parent == null ? Level.HIDDEN : confinement.levelOf(parent))) {
                // A path inside the directory is relative, so that the directory's own name is not read as a pattern.
                boolean inside = place.startsWith(directory);
                String path = place.equals(directory) ? "." : (inside ? directory.relativize(place) : place).toString();
                if (Globs.isPattern(path)) {
                    throw new Refusal("it would treat the name " + place + " as a pattern");
                }
                (inside ? filesystem.withObjectProperty(ProfileReader.WORKSPACE) : filesystem)
                        .put(
                                parent == null ? ":root" : path,
                                switch (level) {
                                    case WRITE -> "write";
                                    case READ -> "read";
                                    case HIDDEN -> "deny";
                                });
            }
        }
        profile.putObject("network").put("enabled", confinement.network());
        return profile;
    }
}
