package dev.agentbridge.agents.codex;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.agents.host.Layout;
import dev.agentbridge.agents.host.ServerEntry;
import dev.agentbridge.model.Refusal;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Edits our table in the text of {@code config.toml}, and leaves every other byte as it is. */
final class ServerTable {
    private static final String SERVERS = "mcp_servers";
    static final String HEADER = "[" + SERVERS + "." + Layout.SERVER_NAME + "]";

    private static final String MARK = Codex.HOST_MARK + " = \"1\"";

    /** A header, a key with all the lines of its value, a comment or a blank line. */
    private record Statement(String text, JsonNode tree) {
        boolean isHeader() {
            return text.stripLeading().startsWith("[");
        }

        /** True for the header of our table, or of a table inside it. */
        boolean isOurHeader() {
            return isHeader() && !in(tree).isMissingNode();
        }
    }

    private final String original;
    private final String byteOrderMark;
    private final String newline;
    private final boolean endsMidLine;
    private final List<Statement> statements = new ArrayList<>();

    /** Splits the text, which must be valid TOML, into statements. */
    ServerTable(String text) {
        original = text;
        byteOrderMark = text.startsWith("\uFEFF") ? "\uFEFF" : "";
        newline = text.contains("\r\n") ? "\r\n" : "\n";
        String body = text.substring(byteOrderMark.length());
        endsMidLine = !body.isEmpty() && !body.endsWith("\n");
        StringBuilder pending = new StringBuilder();
        for (String line : (endsMidLine ? body + newline : body).split("(?<=\n)", -1)) {
            String lines = pending.append(line).toString();
            parsed(lines).filter(tree -> !lines.isEmpty()).ifPresent(tree -> {
                statements.add(new Statement(lines, tree));
                pending.setLength(0);
            });
        }
    }

    static JsonNode in(JsonNode config) {
        return config.path(SERVERS).path(Layout.SERVER_NAME);
    }

    static String of(ServerEntry start, List<String> variables) {
        String arguments = start.arguments().isEmpty() ? "" : "\nargs = [" + items(start.arguments()) + "\n]";
        return HEADER + "\ncommand = " + Toml.quoted(start.command()) + arguments + "\nenv_vars = [" + items(variables)
                + "\n]\nenv = { " + MARK + " }\n";
    }

    String added(ServerEntry start, List<String> variables) {
        String gap = statements.isEmpty() ? "" : "\n";
        return checked(joined(statements) + (gap + of(start, variables)).replace("\n", newline), true);
    }

    /** Returns the text with these variables added at the start of our table's {@code env_vars}. */
    String alsoPassing(List<String> variables) {
        String items = items(variables).replace("\n", newline);
        boolean hasList =
                parsed(original).filter(config -> in(config).has("env_vars")).isPresent();
        return rewritten(statement -> {
            if (statement.isHeader() && !hasList) {
                return statement.text() + "env_vars = [" + items + newline + "]" + newline;
            }
            return statement.tree().has("env_vars")
                    ? statement.text().replaceFirst("\\[", "[" + items)
                    : statement.text();
        });
    }

    /**
     * Returns the text with {@link Codex#HOST_MARK} set in our table's {@code env}, which the user may have written as
     * a table, inline, or with dotted keys.
     */
    String marked() {
        Predicate<Statement> opensEnv =
                statement -> statement.isHeader() && in(statement.tree()).has("env");
        if (statements.stream().anyMatch(opensEnv)) {
            return checked(
                    statements.stream()
                            .map(statement -> statement.text() + (opensEnv.test(statement) ? MARK + newline : ""))
                            .collect(Collectors.joining()),
                    true);
        }
        boolean hasEnv =
                parsed(original).filter(config -> in(config).has("env")).isPresent();
        AtomicBoolean done = new AtomicBoolean();
        return rewritten(statement -> {
            if (!(hasEnv ? statement.tree().has("env") : statement.isHeader()) || done.getAndSet(true)) {
                return statement.text();
            }
            if (!hasEnv) {
                return statement.text() + "env = { " + MARK + " }" + newline;
            }
            boolean inline = statement.text().matches("(?s)[^=.]*=\\s*\\{.*");
            String separator = statement.tree().get("env").isEmpty() ? " " : ",";
            return inline
                    ? statement.text().replaceFirst("\\{", "{ " + MARK + separator)
                    : "env." + MARK + newline + statement.text();
        });
    }

    /** Returns the text with this {@code key = value} line added at the start of our table. */
    String alsoSetting(String line) {
        return rewritten(statement -> statement.text() + (statement.isHeader() ? line + newline : ""));
    }

    /** Returns the text without this {@code key = value} line, or empty if our table doesn't have it in that form. */
    Optional<String> withoutSetting(String line) {
        Optional<JsonNode> setting = parsed(line);
        String rest = changed(statement -> Optional.of(statement.tree()).equals(setting) ? "" : statement.text());
        return rest.equals(joined(statements)) ? Optional.empty() : Optional.of(checked(rest, true));
    }

    String starting(String command) {
        return rewritten(statement ->
                statement.tree().has("command") ? "command = " + Toml.quoted(command) + newline : statement.text());
    }

    private String rewritten(Function<Statement, String> change) {
        return checked(changed(change), true);
    }

    /** Changes the statements of our table, and not those of the tables inside it. */
    private String changed(Function<Statement, String> change) {
        StringBuilder text = new StringBuilder();
        boolean inOurs = false;
        for (Statement statement : statements) {
            inOurs = statement.isHeader()
                    ? statement.isOurHeader() && in(statement.tree()).isEmpty()
                    : inOurs;
            text.append(inOurs ? change.apply(statement) : statement.text());
        }
        return text.toString();
    }

    /** Returns the text without our table. Comment lines stay, since the user wrote them. */
    String removed() {
        List<Statement> kept = new ArrayList<>();
        boolean inOurs = false;
        for (Statement statement : statements) {
            inOurs = statement.isHeader() ? statement.isOurHeader() : inOurs;
            if (statement.isOurHeader()
                    && !kept.isEmpty()
                    && kept.get(kept.size() - 1).text().isBlank()) {
                kept.remove(kept.size() - 1);
            }
            if (!inOurs || statement.tree().isEmpty()) {
                kept.add(statement);
            }
        }
        return checked(joined(kept), false);
    }

    /**
     * Parses the edited text, and refuses it unless our table changed and nothing else did. An edit can go wrong
     * because a table can also be written inline or with dotted keys.
     */
    private String checked(String body, boolean hasOurs) {
        String text = byteOrderMark + (endsMidLine ? body.replaceFirst("\r?\n\\z", "") : body);
        Optional<JsonNode> after = parsed(text).filter(config -> in(config).isObject() == hasOurs);
        if (text.equals(original)
                || !after.map(ServerTable::withoutOurs).equals(parsed(original).map(ServerTable::withoutOurs))) {
            throw new Refusal("config.toml has " + SERVERS + " or our entry in a form other than " + HEADER);
        }
        return text;
    }

    private static JsonNode withoutOurs(JsonNode config) {
        ObjectNode rest = config.deepCopy();
        if (rest.get(SERVERS) instanceof ObjectNode servers
                && servers.without(Layout.SERVER_NAME).isEmpty()) {
            rest.remove(SERVERS);
        }
        return rest;
    }

    private static Optional<JsonNode> parsed(String text) {
        try {
            return Optional.of(Toml.parse(text));
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    private static String joined(List<Statement> statements) {
        return statements.stream().map(Statement::text).collect(Collectors.joining());
    }

    /** Formats the items of a TOML array, a few on each line. */
    private static String items(List<String> names) {
        return names.stream()
                .map(name -> Toml.quoted(name) + ",")
                .collect(Collectors.joining(" ", "\n  ", ""))
                .replaceAll("(.{70,}?\",) ", "$1\n    ");
    }
}
