package dev.agentbridge.agents.host;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.json.Json;
import dev.agentbridge.json.JsonView;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Target;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * The agents that the user lets take work, in the cases that their list can't express:
 *
 * <ul>
 *   <li>They have no list, and allowed the only other agent with {@code install --allow}.
 *   <li>They said no to every agent. An empty list would mean the usual agents.
 *   <li>Their list dates from a release in which the usual agents got work without being on it.
 * </ul>
 *
 * <p>It lapses as soon as the list changes. It has a file of its own because the server reads it at start-up, when
 * loading the install record would take too long.
 */
public final class Agreement {
    private final Path file;

    public Agreement(Layout layout) {
        file = layout.agreementFile();
    }

    /** Returns the names of the agents, or empty if nothing was agreed while the user had this list. */
    public Optional<List<String>> agentsFor(List<Target> list) {
        if (!Files.isRegularFile(file)) {
            return Optional.empty();
        }
        try {
            byte[] bytes = Files.readAllBytes(file);
            JsonView stored = JsonView.of(bytes, 0, bytes.length);
            if (!text(list).equals(stored.get("list").text(bytes.length))) {
                return Optional.empty();
            }
            List<String> agents = new ArrayList<>();
            stored.get("agents").forEachElement(agent -> agents.add(agent.word()));
            return Optional.of(agents);
        } catch (IOException e) {
            throw new Refusal("Can't read " + file + " (" + e + "). Fix or remove it.");
        }
    }

    public void save(List<Target> list, List<String> agents) throws IOException {
        ObjectNode stored = Json.object().put("list", text(list));
        agents.forEach(stored.putArray("agents")::add);
        byte[] bytes = (stored + "\n").getBytes(UTF_8);
        if (!UserFiles.holds(file, bytes)) {
            PrivateFiles.replace(file, bytes);
        }
    }

    public void forget() throws IOException {
        Files.deleteIfExists(file);
    }

    private static String text(List<Target> list) {
        return list.stream().map(Target::toString).collect(Collectors.joining(","));
    }
}
