package dev.agentbridge.agents.host;

import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Recognises the tool calls that only read a ticket or a pull request. Any other result may hold what no file's name or
 * key's format gives away, such as the environment, a database's rows or a vault's entry. So a call that isn't known to
 * be harmless counts as one that isn't.
 */
public final class TicketCalls {
    /** A longer command may have been cut when it was read, and what it went on to do would be missed. */
    private static final int LONGEST_COMMAND = 400;

    private static final Pattern TICKET = Pattern.compile(
            "\\b(?:issues?|tickets?|story|stories|epics?|bugs?|(?:pull|merge) requests?|work ?items?)\\b");
    private static final Set<String> READING = Set.of("get", "read", "view", "show", "fetch", "list", "search");
    private static final Set<String> SECRETS = Set.of(
            "auth",
            "cert",
            "certificate",
            "credential",
            "credentials",
            "env",
            "kerberos",
            "key",
            "keys",
            "login",
            "password",
            "secret",
            "secrets",
            "session",
            "token",
            "tokens",
            "vault");

    /** These ask for the content of files, in a form in which we couldn't leave the withheld ones out. */
    private static final Set<String> CONTENTS = Set.of(
            "attachment", "attachments", "changes", "content", "contents", "diff", "diffs", "file", "files", "patch");

    private static final Pattern TRACKER = Pattern.compile(
            "(?:(?:gh|glab|tea|jira|linear) (?:issues?|pr|mr) (?:view|list|checks)"
                    + "|acli jira workitem (?:view|search)|az boards work-item show"
                    + "|gh api /?repos/[\\w.{}-]++/[\\w.{}-]++/(?:issues|pulls)(?:/\\d++(?:/comments|/reviews)?)?)(?: .*)?");

    private static final Pattern ID = Pattern.compile("(?:[A-Za-z]++-|#)?\\d++");
    private static final Pattern QUOTED = Pattern.compile("'[^']*+'|\"[^\"$`\\\\]*+\"");
    private static final Pattern SUBSTITUTION = Pattern.compile("[$`<>(&\\\\\"']");
    private static final Pattern FILTER =
            Pattern.compile("cat|(?:head|tail)(?: -[nc])?(?: -?\\d++)?|jq(?: -[rc])? \\S++");

    private TicketCalls() {}

    /** True if all that a shell command does is to read tickets, perhaps in another folder or through a filter. */
    public static boolean isCommand(String command) {
        if (command.length() > LONGEST_COMMAND || words(command).contains("env")) {
            return false;
        }
        String plain = QUOTED.matcher(command).replaceAll("quoted").replaceAll(" 2>(?:&1|/dev/null)", "");
        List<String> steps = Stream.of(plain.split("&&|[;\n]", -1))
                .map(String::strip)
                .filter(step -> !step.isEmpty())
                .toList();
        return steps.stream().noneMatch(SUBSTITUTION.asPredicate())
                && steps.stream().anyMatch(TicketCalls::isPipeline)
                && steps.stream().allMatch(step -> step.matches("cd [^\\s|]++") || isPipeline(step));
    }

    /** True if an MCP tool reads a ticket, going by its own name without its server's. */
    public static boolean isTool(String name, String arguments) {
        List<String> words = words(name);
        return namesTicket(words)
                && !Collections.disjoint(words, READING)
                && Collections.disjoint(words, CONTENTS)
                && Collections.disjoint(words(arguments), Set.of("diff", "diffs", "files"));
    }

    private static boolean isPipeline(String step) {
        List<String> commands = Stream.of(step.split("\\|", -1))
                .map(command -> command.strip().replaceAll("\\s++", " "))
                .toList();
        return (TRACKER.matcher(commands.get(0)).matches() || isOwnProgram(commands.get(0)))
                && commands.stream().skip(1).allMatch(FILTER.asMatchPredicate());
    }

    /** True for a team's own program, as in {@code scripts/ticket.sh 42} or {@code issues show 42}. */
    private static boolean isOwnProgram(String command) {
        String[] parts = command.split(" ", 2);
        String program = parts[0].substring(parts[0].lastIndexOf('/') + 1);
        String arguments = parts.length > 1 ? parts[1] : "";
        List<String> words = words(program + " " + arguments);
        return !parts[0].contains("=")
                && namesTicket(words(program))
                && Collections.disjoint(words, SECRETS)
                && Collections.disjoint(words, CONTENTS)
                && (ID.matcher(arguments).matches() || !Collections.disjoint(words, READING));
    }

    private static boolean namesTicket(List<String> words) {
        return TICKET.matcher(String.join(" ", words)).find() && Collections.disjoint(words, SECRETS);
    }

    /** Splits names such as {@code getJiraIssue} and {@code get_issue} into their words. */
    private static List<String> words(String text) {
        return List.of(text.replaceAll("(?<=[a-z])(?=[A-Z])", " ")
                .toLowerCase(Locale.ROOT)
                .split("[^a-z]++", -1));
    }
}
