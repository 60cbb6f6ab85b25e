package dev.agentbridge.agents.claude;

import dev.agentbridge.agents.AgentRun;
import dev.agentbridge.config.Environment;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Reads the user's own instruction files. The CLI would load them only together with the user's allow rules, which a
 * run must not get.
 */
record UserInstructions(AgentRun run, Environment environment, List<String> excludes) {
    /** Returns the instructions as one text, which is empty if there are none. */
    String read() {
        Path directory = Claude.directory(environment);
        InstructionReader reader = new InstructionReader(environment, excludes, file -> true, run.transcript()::note);
        reader.add(directory.resolve("CLAUDE.md"));
        reader.addRules(directory.resolve("rules"));
        String text = reader.files().stream()
                .map(file -> "\n\nContents of " + file.source().path() + ":\n\n"
                        + file.source().withBody(file.text()).text().strip())
                .collect(Collectors.joining());
        return text.isEmpty()
                ? ""
                : "Follow the user's instructions for all projects, below. A file that opens with `paths` applies only to those paths."
                        + text;
    }
}
