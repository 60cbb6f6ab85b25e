package dev.agentbridge.agents.codex;

import dev.agentbridge.agents.host.BackgroundCollector;
import dev.agentbridge.agents.host.ConversationCollector;
import dev.agentbridge.agents.host.TicketCalls;
import dev.agentbridge.agents.project.Skill;
import dev.agentbridge.config.Environment;
import dev.agentbridge.json.JsonView;
import dev.agentbridge.model.Refusal;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the skills and tickets in the rows of one of Codex's conversations. */
record CodexBackground(BackgroundCollector background, Environment environment) {
    private static final Pattern NAMED_SKILL =
            Pattern.compile("(?s)<skill>\\s*<name>([^<]*+)</name>\\s*<path>([^<]*+)</path>(.*)</skill>\\s*");
    private static final Pattern SKILL_FILE =
            Pattern.compile(".*\\.(?:agents|codex)[/\\\\]skills[/\\\\].+[/\\\\]SKILL\\.md");

    /** Reads a message in the user's name. Codex adds one with the text of each skill that the user names with {@code $}. */
    void message(JsonView payload) {
        // The user can type the same tags, but their own words are marked as such.
        List<String> kinds = new ArrayList<>();
        payload.get("internal_chat_message_metadata_passthrough")
                .get("content_item_kinds")
                .forEachElement(kind -> kinds.add(kind.word()));
        if (kinds.contains("user.text")) {
            return;
        }
        payload.get("content").forEachElement(block -> {
            if (block.get("text").opening().startsWith("<skill>")) {
                Matcher skill = NAMED_SKILL.matcher(ConversationCollector.textOf(block.get("text")));
                if (skill.matches()) {
                    background.instructions(
                            skill.group(1),
                            skill.group(3).strip(),
                            path(skill.group(2), "").orElse(null));
                }
            }
        });
    }

    /** Reads a command that has succeeded. Its last word is the script that Codex gave the shell. */
    void command(JsonView item) {
        List<String> words = new ArrayList<>(List.of(""));
        item.get("command").forEachElement(word -> words.add(word.excerpt()));
        command(words.get(words.size() - 1), ConversationCollector.textOf(item.get("aggregated_output")));
        // The model loads a skill by reading its file. The command may have printed more, so we read the file again.
        item.get("parsed_cmd").forEachElement(step -> {
            String file = step.get("path").excerpt();
            if (step.get("type").is("read") && SKILL_FILE.matcher(file).matches()) {
                path(file, item.get("cwd").excerpt())
                        .flatMap(path -> Skill.at(path.resolveSibling("")))
                        .ifPresent(skill -> background.instructions(
                                skill.name(), skill.file().body(), skill.file().path()));
            }
        });
    }

    void command(String script, String output) {
        if (TicketCalls.isCommand(script)) {
            background.ticket("$ " + script, output);
        } else {
            background.leftOut("the shell");
            background.unsentTicketsOf(script);
        }
    }

    /** Reads a call to an MCP server that has succeeded. */
    void toolCall(JsonView item) {
        String tool = item.get("server").word() + "." + item.get("tool").word();
        JsonView arguments = item.get("arguments");
        String given = arguments.isObject() && arguments.size() < JsonView.EXCERPT_BYTES ? arguments.json() : null;
        if (given != null && TicketCalls.isTool(item.get("tool").word(), given)) {
            List<String> texts = new ArrayList<>();
            item.get("result")
                    .get("content")
                    .forEachElement(block -> texts.add(ConversationCollector.textOf(block.get("text"))));
            background.ticket(tool + " " + given, String.join("\n", texts));
        } else {
            background.leftOut(tool);
        }
    }

    private Optional<Path> path(String file, String folder) {
        try {
            Path base = folder.startsWith("file:///")
                    ? Path.of(URI.create(folder.replace(" ", "%20")))
                    : environment.resolve(folder, environment.workingDirectory());
            return Optional.of(environment.resolve(file, base).normalize());
        } catch (Refusal | IllegalArgumentException notAPath) {
            return Optional.empty();
        }
    }
}
