package dev.agentbridge.agents.claude;

import dev.agentbridge.agents.host.BackgroundCollector;
import dev.agentbridge.agents.host.ConversationCollector;
import dev.agentbridge.agents.host.TicketCalls;
import dev.agentbridge.json.JsonView;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Picks the tool results in a conversation's file that the work may rest on: tickets, pages and subagents' reports. */
final class ToolResultRows {
    private static final int MOST_OPEN_CALLS = 1000;

    /** The tools, besides those of MCP servers, whose results the next agent may miss. */
    private static final Set<String> INFORMING =
            Set.of("Bash", "PowerShell", "Read", "Grep", "Glob", "WebFetch", "WebSearch");

    /** Matches an address without a login or a port, on a host whose name looks public. The query may hold a token. */
    private static final Pattern PUBLIC_PAGE = Pattern.compile(
            "(?i)(https://(?:[\\w-]++\\.)++(?!(?:local|localhost|internal|lan|corp|home|test)\\b)[a-z]{2,}+(?:/[^?#\\s]*+)?)(?:[?#].*)?");

    private static final Pattern REPORT = Pattern.compile(
            "(?s)<task-notification>.*?<tool-use-id>([^<]*+)</tool-use-id>.*?<result>([^<]*+)</result>");
    private static final Pattern USERS_COMMAND = Pattern.compile("(?s)<bash-input>(.*)</bash-input>\\s*");
    private static final Pattern USERS_OUTPUT = Pattern.compile("(?s)<bash-stdout>(.*?)</bash-stdout>");

    private enum Kind {
        TICKET,
        PAGE,
        SUBAGENT,
        OTHER
    }

    private record Call(Kind kind, String title) {}

    private final BackgroundCollector background;
    private final Function<JsonView, String> textOfContent;
    private final Map<String, Call> open = new HashMap<>();
    private String usersCommand = "";

    ToolResultRows(BackgroundCollector background, Function<JsonView, String> textOfContent) {
        this.background = background;
        this.textOfContent = textOfContent;
    }

    void call(String id, String tool, JsonView input) {
        if (open.size() == MOST_OPEN_CALLS) {
            open.clear();
        }
        String command = input.get("command").excerpt();
        Matcher page = PUBLIC_PAGE.matcher(input.get("url").word());
        if (tool.equals("Bash") && TicketCalls.isCommand(command)) {
            open.put(id, new Call(Kind.TICKET, "$ " + command));
        } else if (tool.startsWith("mcp__")) {
            boolean isTicket = input.size() < JsonView.EXCERPT_BYTES
                    && TicketCalls.isTool(tool.substring(tool.lastIndexOf("__") + 2), input.json());
            open.put(id, isTicket ? new Call(Kind.TICKET, tool + " " + input.json()) : new Call(Kind.OTHER, tool));
        } else if (tool.equals("WebFetch") && page.matches()) {
            open.put(id, new Call(Kind.PAGE, page.group(1)));
        } else if (tool.equals("Agent")) {
            open.put(
                    id,
                    new Call(
                            Kind.SUBAGENT,
                            "Subagent: " + input.get("description").word()));
        } else if (INFORMING.contains(tool)) {
            open.put(id, new Call(Kind.OTHER, tool));
            background.unsentTicketsOf(command);
        }
    }

    void result(JsonView block, JsonView details) {
        String id = block.get("tool_use_id").word();
        // A subagent that runs in the background reports later, in a notification.
        Call call = details.get("isAsync").isTrue() ? null : open.remove(id);
        if (call == null || block.get("is_error").isTrue()) {
            return;
        }
        switch (call.kind()) {
            case TICKET ->
                // We prefer stdout. For a long output, the block has only a preview and the path of a file with
                // the rest, which would lead the next agent to text that nobody has redacted.
                background.ticket(
                        call.title(),
                        textOfContent.apply(
                                details.get("stdout").isText() ? details.get("stdout") : block.get("content")));
            case PAGE -> background.finding(call.title(), textOfContent.apply(block.get("content")));
            case SUBAGENT -> background.finding(call.title(), textOfContent.apply(details.get("content")));
            case OTHER -> background.leftOut(call.title());
        }
    }

    /** Reads a message that Claude Code wrote: a subagent's late report, or a command that the user ran with {@code !}. */
    void addedByHost(JsonView message) {
        if (!message.opening().startsWith("<bash-") && !message.opening().startsWith("<task-")) {
            return;
        }
        String text = ConversationCollector.textOf(message);
        Matcher report = REPORT.matcher(text);
        Matcher command = USERS_COMMAND.matcher(text);
        Matcher output = USERS_OUTPUT.matcher(text);
        if (report.lookingAt()) {
            Call call = open.get(report.group(1));
            if (call != null && call.kind() == Kind.SUBAGENT) {
                background.finding(call.title(), unescaped(report.group(2)));
            }
        } else if (output.lookingAt() && TicketCalls.isCommand(usersCommand)) {
            background.ticket("$ " + usersCommand, unescaped(output.group(1)));
        } else if (output.lookingAt()) {
            background.unsentTicketsOf(usersCommand);
        }
        usersCommand = command.matches() ? command.group(1).strip() : "";
    }

    /** A password with one of these characters would otherwise not be recognised as a quotation. */
    private static String unescaped(String text) {
        return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&");
    }
}
