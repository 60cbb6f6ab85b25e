package dev.agentbridge.agents.host;

import dev.agentbridge.agents.stream.TerminalText;
import dev.agentbridge.secret.Redaction;
import dev.agentbridge.text.Excerpts;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Collects a conversation's {@link Background} in bounded memory. Of each kind it keeps the latest few. */
public final class BackgroundCollector {
    private static final int MOST_OF_A_KIND = 6;
    private static final int MOST_TOOLS = 20;

    /** This is more than a brief has room for, so it is the brief that cuts a text and says so. */
    private static final int TEXT_CHARS = 30_000;

    private record Entry(
            long row, String name, String text, @Nullable Path file) {}

    private final Redaction redaction;
    private final LongSupplier row;
    private final Deque<Entry> instructions = new ArrayDeque<>();
    private final Deque<Entry> tickets = new ArrayDeque<>();
    private final Deque<Entry> unsentTickets = new ArrayDeque<>();
    private final Deque<Entry> findings = new ArrayDeque<>();
    private final Map<String, Long> otherTools = new LinkedHashMap<>();
    private int lost;
    private long lastLostRow;

    BackgroundCollector(Redaction redaction, LongSupplier row) {
        this.redaction = redaction;
        this.row = row;
    }

    /** Records the text of a command or a skill. {@code file} is where it came from, or null if that isn't known. */
    public void instructions(String name, String text, @Nullable Path file) {
        add(instructions, Excerpts.oneLine(name, 60), text, file);
    }

    /** Records the result of a call that {@link TicketCalls} has recognised. */
    public void ticket(String call, String result) {
        add(tickets, call, result, null);
    }

    /** Records the parts that read a ticket in a command whose output is not passed on. */
    public void unsentTicketsOf(String command) {
        TicketCalls.partsOf(command).forEach(part -> add(unsentTickets, part, "$ " + part, null));
    }

    public void finding(String source, String text) {
        add(findings, source, text, null);
    }

    /** Records that a tool returned something that is not passed on. */
    public void leftOut(String tool) {
        if (otherTools.size() < MOST_TOOLS || otherTools.containsKey(tool)) {
            otherTools.put(tool, row.getAsLong());
        }
    }

    void forgetAfter(long lastRow) {
        Stream.of(instructions, tickets, unsentTickets, findings)
                .forEach(kind -> kind.removeIf(entry -> entry.row() > lastRow));
    }

    Background after(long sent, long lastPromptRow) {
        return new Background(
                instructions.stream()
                        .filter(entry -> entry.row() > sent)
                        .map(entry -> new Background.Instructions(
                                entry.name(), entry.text(), entry.file(), entry.row() < lastPromptRow))
                        .toList(),
                results(tickets, sent),
                results(unsentTickets, sent).stream()
                        .map(Background.Result::text)
                        .toList(),
                results(findings, sent),
                lastLostRow > sent ? lost : 0,
                otherTools.entrySet().stream()
                        .filter(tool -> tool.getValue() > sent)
                        .map(Map.Entry::getKey)
                        .toList());
    }

    private static List<Background.Result> results(Deque<Entry> kind, long sent) {
        return kind.stream()
                .filter(entry -> entry.row() > sent)
                .map(entry -> new Background.Result(entry.name(), entry.text()))
                .toList();
    }

    /** A later entry replaces an earlier one of the same name. Keys are hidden first, since half a key isn't recognised. */
    private void add(Deque<Entry> kind, String name, String text, @Nullable Path file) {
        if (text.isBlank()) {
            return;
        }
        String shown = redaction.hide(name);
        kind.removeIf(entry -> entry.name().equals(shown));
        kind.addLast(new Entry(
                row.getAsLong(), shown, Excerpts.head(redaction.hide(TerminalText.plain(text)), TEXT_CHARS), file));
        if (kind.size() > MOST_OF_A_KIND) {
            lastLostRow = Math.max(lastLostRow, kind.removeFirst().row());
            lost++;
        }
    }
}
