package dev.agentbridge.agents.claude;

import dev.agentbridge.agents.host.ConversationCollector;
import dev.agentbridge.agents.host.ConversationFiles;
import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.json.JsonView;
import dev.agentbridge.json.LongStrings;
import dev.agentbridge.text.LineReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Claude Code keeps a directory's conversations in one folder, which it names after the directory. When a conversation
 * moves to a worktree or a subfolder, its file moves to that one's folder.
 */
final class ClaudeConversations implements ConversationFiles {
    /** Claude Code cuts a longer folder name at this length, and adds a hash. */
    private static final int LONGEST_NAME = 200;

    /** A conversation that has moved may be in any folder, even that of a worktree which is gone. */
    @Override
    public List<Path> in(Path directory, Environment environment) throws IOException {
        List<Path> files = new ArrayList<>();
        for (Path folder : PrivateFiles.list(Claude.directory(environment).resolve("projects"))) {
            files.addAll(PrivateFiles.list(folder));
        }
        return files;
    }

    /** {@code claude --worktree} begins a conversation in a worktree below the directory in which it was typed. */
    @Override
    public boolean mayBeOf(Path directory, Path file) throws IOException {
        String own = nameOf(directory);
        String folder = String.valueOf(file.resolveSibling("").getFileName());
        if (own.length() == LONGEST_NAME ? folder.startsWith(own) : folder.equals(own)) {
            return true;
        }
        String began = beganIn(file);
        return began.equals(directory.toString())
                || began.startsWith(directory.resolve(".claude/worktrees") + File.separator);
    }

    @Override
    public Optional<String> whyMissing(Path directory, String id, Environment environment) throws IOException {
        for (Path file : id.isEmpty() ? List.<Path>of() : in(directory, environment)) {
            String began = idOf(file).equals(id) ? beganIn(file) : "";
            if (!began.isEmpty() && !began.equals(directory.toString())) {
                return Optional.of(ConversationFiles.heldIn(began));
            }
        }
        return Optional.empty();
    }

    /** Before 2.1, a subagent's file lay beside the conversation's, which its rows name. */
    @Override
    public List<Path> subagentsOf(Path file, Environment environment) throws IOException {
        List<Path> files = new ArrayList<>(
                ConversationFiles.below(file.resolveSibling(idOf(file)).resolve("subagents")));
        for (Path other : PrivateFiles.list(file.resolveSibling(""))) {
            if (idOf(other).startsWith("agent-") && first("sessionId", other).equals(idOf(file))) {
                files.add(other);
            }
        }
        return files;
    }

    @Override
    public Predicate<JsonView> reader(ConversationCollector collector, Environment environment) {
        return new ClaudeRows(collector, environment)::read;
    }

    /** Claude Code counts in UTF-16 units, so a character that takes two becomes two dashes. */
    private static String nameOf(Path directory) {
        String name = directory.toString().replaceAll("[^\\x00-\\uFFFF]", "--").replaceAll("[^A-Za-z0-9]", "-");
        return name.substring(0, Math.min(name.length(), LONGEST_NAME));
    }

    /** Returns the directory in which the user started the conversation, or an empty string if the file names none. */
    private static String beganIn(Path file) throws IOException {
        return first("cwd", file);
    }

    /** Returns this member's text in the first row that has one, or an empty string. */
    private static String first(String member, Path file) throws IOException {
        MemberSearch search = new MemberSearch(member);
        if (file.toString().endsWith(".jsonl") && Files.isRegularFile(file) && Files.isReadable(file)) {
            try (InputStream in = Files.newInputStream(file)) {
                LineReader.read(in, MAX_LINE_BYTES, search);
            }
        }
        return search.found;
    }

    private static final class MemberSearch implements LineReader.Handler {
        private final String member;
        private String found = "";

        MemberSearch(String member) {
            this.member = member;
        }

        @Override
        public void line(byte[] bytes, int offset, int length) {
            if (!isDone()) {
                found = JsonView.of(bytes, offset, length).get(member).excerpt();
            }
        }

        /** The first message may hold large images, and may be the only row that names the directory. */
        @Override
        public int shorten(byte[] bytes, int length) {
            return LongStrings.shorten(bytes, length);
        }

        @Override
        public void tooLong(String head) {}

        @Override
        public boolean isDone() {
            return !found.isEmpty();
        }
    }
}
