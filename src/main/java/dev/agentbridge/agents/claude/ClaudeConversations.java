package dev.agentbridge.agents.claude;

import dev.agentbridge.agents.host.ConversationCollector;
import dev.agentbridge.agents.host.ConversationFiles;
import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.json.JsonView;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** Claude Code keeps a directory's conversations in one folder, which it names after the directory. */
final class ClaudeConversations implements ConversationFiles {
    /** Claude Code cuts a longer folder name at this length, and adds a hash. */
    private static final int LONGEST_NAME = 200;

    @Override
    public List<Path> in(Path directory, Environment environment) throws IOException {
        // Claude Code counts in UTF-16 units, so a character that takes two becomes two dashes.
        String name = directory.toString().replaceAll("[^\\x00-\\uFFFF]", "--").replaceAll("[^A-Za-z0-9]", "-");
        List<Path> files = new ArrayList<>();
        for (Path folder : PrivateFiles.list(Claude.directory(environment).resolve("projects"))) {
            String found = String.valueOf(folder.getFileName());
            if (name.length() > LONGEST_NAME ? found.startsWith(name.substring(0, LONGEST_NAME)) : found.equals(name)) {
                files.addAll(PrivateFiles.list(folder));
            }
        }
        return files;
    }

    @Override
    public List<Path> subagentsOf(Path file, Environment environment) throws IOException {
        return ConversationFiles.below(file.resolveSibling(idOf(file)).resolve("subagents"));
    }

    @Override
    public Predicate<JsonView> reader(ConversationCollector collector, Environment environment) {
        return new ClaudeRows(collector, environment)::read;
    }
}
