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
    private static final Pattern QUOTED = Pattern.compile("'[^']*+'|\"(?:[^\"$`\\\\]++|\\\\.)*+\"");
    private static final Pattern SUBSTITUTION = Pattern.compile("[$`<>(&\\\\\"']");
    private static final Pattern FILTER =
            Pattern.compile("cat|(?:head|tail)(?: -[nc])?(?: -?\\d++)?|jq(?: -[rc])? \\S++");

    /** These variables change only how a ticket is shown, or which repository is asked. */
    private static final Pattern SETTINGS =
            Pattern.compile("^(?:(?:(?:GH_|GLAB_)?PAGER=(?:cat)?|(?:NO_COLOR|CLICOLOR)=\\w++|GH_REPO=[\\w./-]++) )++");

    /** These print nothing, their own words, or only the names of files, branches and commits. */
    private static final Pattern COMPANION = Pattern.compile("cd [^\\s|]++|true|:|pwd|echo(?: [\\w =.:-]*+)?"
            + "|git (?:status(?: (?:-s|-sb|-b|--short|--branch|--porcelain))*+|branch(?: -a| --show-current)?"
            + "|log(?: (?:--oneline|-n|-?\\d++))*+)");

    /** A repository or a folder may have "env" in its name. Anywhere else, the word may make jq print the environment. */
    private static final Pattern PLACE = Pattern.compile("(?:--repo[ =]|-R |GH_REPO=|\\bcd |\\brepos/)[\\w./-]++");

    /** Matches one command of a list or a pipeline, or the target of a redirection. */
    private static final Pattern PART =
            Pattern.compile("(?:'[^']*+'|\"(?:[^\"\\\\]++|\\\\.)*+\"|(?! \\d>)[^;&|\\n'\"()`<>])++");

    private TicketCalls() {}

    /** True if all that a shell command does is to read tickets, perhaps in another folder or through a filter, and to show what is harmless. */
    public static boolean isCommand(String command) {
        if (command.length() > LONGEST_COMMAND
                || words(PLACE.matcher(command).replaceAll("")).contains("env")) {
            return false;
        }
        String plain = QUOTED.matcher(command).replaceAll("quoted").replaceAll(" 2>(?:&1|/dev/null)", "");
        List<String> steps = Stream.of(plain.split("&&|\\|\\||[;\n]", -1))
                .map(String::strip)
                .filter(step -> !step.isEmpty())
                .toList();
        return steps.stream().noneMatch(SUBSTITUTION.asPredicate())
                && steps.stream().anyMatch(TicketCalls::isPipeline)
                && steps.stream().allMatch(step -> COMPANION.matcher(step).matches() || isPipeline(step));
    }

    /** Returns the commands that read a ticket within a longer one, each in a form that can be run alone. */
    public static List<String> partsOf(String command) {
        return PART.matcher(command)
                .results()
                .map(part -> part.group().strip().replaceFirst("^(?:\\w++=\\S*+ ++)++", ""))
                .filter(TicketCalls::isCommand)
                .toList();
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
        String reader = SETTINGS.matcher(commands.get(0)).replaceFirst("");
        return (TRACKER.matcher(reader).matches() || isOwnProgram(reader))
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
