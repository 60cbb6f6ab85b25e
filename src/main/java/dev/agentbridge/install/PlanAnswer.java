package dev.agentbridge.install;

import com.fasterxml.jackson.databind.node.TextNode;
import dev.agentbridge.agents.Vendors;
import dev.agentbridge.agents.host.JsonFile;
import dev.agentbridge.agents.host.Layout;
import dev.agentbridge.agents.host.UserFiles;
import dev.agentbridge.config.Rules;
import dev.agentbridge.model.Target;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Saves who builds the user's approved plans from now on, in their {@code config.json}. Every other byte is kept. */
public final class PlanAnswer {
    private PlanAnswer() {}

    /**
     * Saves the answer, and returns the file.
     *
     * @param builder the agent that the user chose, or null if they chose the host
     */
    public static Path save(Vendors vendors, Layout layout, String host, @Nullable String builder) throws IOException {
        Rules rules = vendors.rulesFiles(layout.environment()).user();
        JsonFile file = JsonFile.read(rules.file())
                .edit(text -> text.with(TextNode.valueOf(builder == null ? "off" : "build"), "on_plan"));
        // If the list gives this agent anyway, naming it again would keep a later change of the list from working.
        boolean followsFromList = rules.fallback().stream()
                .map(Target::agent)
                .filter(agent -> !agent.equals(host))
                .findFirst()
                .filter(first -> first.equals(builder))
                .isPresent();
        if (builder != null && !followsFromList) {
            file = file.edit(text -> text.with(TextNode.valueOf(builder), "builder"));
        } else if (rules.builder() != null) {
            file = file.edit(text -> text.without("builder"));
        }
        UserFiles.write(rules.file(), file.bytes());
        return rules.file();
    }
}
