package dev.agentbridge.agents.host;

import dev.agentbridge.agents.TouchedPlaces;
import dev.agentbridge.json.JsonView;
import dev.agentbridge.model.AgentEvent;
import dev.agentbridge.model.Gathered;
import dev.agentbridge.secret.Redaction;
import dev.agentbridge.text.Excerpts;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Collects what a hand-off needs from a conversation, one row of its file at a time and in bounded memory. */
public final class ConversationCollector {
    /** The most that we keep of one text, and of all the user's messages together. No brief has room for more. */
    private static final int TEXT_CHARS = 100_000;

    private static final int REPLY_CHARS = 16_000;
    private static final int MOST_REPLIES = 2;
    private static final int MOST_PATHS = 1000;

    /** Stands in a message for an image. */
    public static final String IMAGE = "(An image was here. It is not passed on.)";

    /** The parts of which only the latest counts. */
    public enum Part {
        SUMMARY,
        PLAN,
        TODOS,
        FAILURE,
        /** What the user's editor put into a message, such as the selection. */
        ATTACHED
    }

    private record Prompt(Gist.Message message, String parent) {}

    private final Redaction redaction;
    private final TouchedPlaces places;
    private final BackgroundCollector background;
    private final Deque<Prompt> prompts = new ArrayDeque<>();
    private final Deque<Gist.Message> replies = new ArrayDeque<>();
    private final Map<Part, Gist.Message> parts = new EnumMap<>(Part.class);
    private final Map<String, Long> edited = new LinkedHashMap<>();
    private final Set<String> directories = new LinkedHashSet<>();
    private String movedTo = "";
    private List<Path> attachedFiles = List.of();
    private long attachedAt;
    private long row;
    private long promptChars;
    private int lostPrompts;
    private long lastLostRow;
    private boolean typed;
    private boolean planning;
    private boolean atLimit;
    private @Nullable Instant limitResetsAt;

    public ConversationCollector(Redaction redaction, TouchedPlaces places) {
        this.redaction = redaction;
        this.places = places;
        this.background = new BackgroundCollector(redaction, () -> row);
    }

    public BackgroundCollector background() {
        return background;
    }

    /**
     * The places that the conversation has touched. They are kept when the user rewinds or the host compacts the
     * conversation, since later messages may still draw on them.
     */
    public TouchedPlaces places() {
        return places;
    }

    /**
     * Returns a JSON string's text. Of a huge one it keeps both ends, since the user's question often follows a pasted
     * log.
     */
    public static String textOf(JsonView string) {
        StringBuilder text = new StringBuilder();
        string.readText(piece -> {
            text.append(piece);
            if (text.length() > 3 * TEXT_CHARS) {
                text.replace(TEXT_CHARS, text.length() - TEXT_CHARS, "…");
            }
        });
        return text.toString();
    }

    public void nextRow() {
        row++;
    }

    /**
     * Records a message from the user. {@code parent} identifies the row that it follows. A second message with the
     * same parent means that the user rewound the conversation to that point.
     */
    public void said(String text, String parent) {
        if (text.isBlank()) {
            return;
        }
        prompts.stream()
                .filter(prompt -> !parent.isEmpty() && prompt.parent().equals(parent))
                .findFirst()
                .ifPresent(undone -> forgetFrom(undone.message().row()));
        prompts.addLast(new Prompt(message(Gist.Speaker.USER, text), parent));
        promptChars += weight(prompts.getLast());
        while (promptChars > TEXT_CHARS && prompts.size() > 1) {
            lastLostRow = prompts.getFirst().message().row();
            promptChars -= weight(prompts.removeFirst());
            lostPrompts++;
        }
    }

    /** Records a reply. Consecutive texts from one speaker, with no message from the user between them, are joined. */
    public void replied(Gist.Speaker speaker, String text) {
        if (text.isBlank()) {
            return;
        }
        Gist.Message last = replies.peekLast();
        boolean goesOn = last != null
                && last.speaker() == speaker
                && (prompts.isEmpty()
                        || last.row() > prompts.getLast().message().row());
        String before = goesOn ? replies.removeLast().text() + "\n\n" : "";
        replies.addLast(
                new Gist.Message(row, speaker, Excerpts.tail(before + redaction.hide(text.strip()), REPLY_CHARS)));
        if (replies.size() > MOST_REPLIES) {
            replies.removeFirst();
        }
    }

    public void set(Part part, String text) {
        parts.put(part, message(Gist.Speaker.HOST, text));
    }

    /** Records what an editor put into the message in this row. {@code files} are those that it quotes. */
    public void attached(String text, List<String> files) {
        files.forEach(places::path);
        set(Part.ATTACHED, text);
        attachedFiles =
                files.stream().flatMap(file -> places.resolve(file).stream()).toList();
        attachedAt = row;
    }

    public void todos(Collection<AgentEvent.Todo> todos) {
        set(
                Part.TODOS,
                todos.stream()
                        .map(todo -> "[" + todo.progress().name().toLowerCase(Locale.ROOT) + "] " + todo.text())
                        .collect(Collectors.joining("\n")));
    }

    public void edited(String path) {
        places.path(path);
        edited.remove(path);
        edited.put(path, row);
        if (edited.size() > MOST_PATHS) {
            edited.remove(edited.keySet().iterator().next());
        }
    }

    /** Records an edit that a file may report twice, once with the whole path and once with a relative one. */
    public void editedUnlessKnown(String path) {
        if (edited.keySet().stream()
                .noneMatch(known -> known.endsWith("/" + path) && edited.getOrDefault(known, 0L) >= row - 2)) {
            edited(path);
        }
    }

    /** Notes that the host has moved the whole conversation to another directory. An empty string means that it has moved
     * back to where it began. */
    public void movedTo(String directory) {
        movedTo = directory;
    }

    public Optional<String> movedTo() {
        return Optional.of(movedTo).filter(directory -> !directory.isEmpty());
    }

    /** Notes a directory in which the user started the conversation, though none of its work was done there. */
    public void startedIn(String directory) {
        if (!directory.isEmpty() && directories.size() < MOST_PATHS) {
            directories.add(directory);
        }
    }

    public void workedIn(String directory) {
        places.workedIn(directory);
        startedIn(directory);
    }

    /** Notes that a person, and not a script, wrote a message. */
    public void markTyped() {
        typed = true;
    }

    public void setPlanning(boolean planning) {
        this.planning = planning;
    }

    public void setAtLimit(boolean atLimit) {
        this.atLimit = atLimit;
    }

    public void setLimitResetsAt(@Nullable Instant limitResetsAt) {
        this.limitResetsAt = limitResetsAt;
    }

    /** Returns when the limit that refused the host's last model call ends, if the conversation's file says so. */
    public Optional<Instant> limitResetsAt() {
        return Optional.ofNullable(limitResetsAt).filter(reset -> atLimit);
    }

    public long rows() {
        return row;
    }

    public boolean isTyped() {
        return typed;
    }

    public boolean isPlanning() {
        return planning;
    }

    /** True if the host's last model call was refused because of a usage limit. */
    public boolean isAtLimit() {
        return atLimit;
    }

    /** Returns the conversation's working directories, or none if the host's files don't record them. */
    public Set<String> directories() {
        return directories;
    }

    /** True if the conversation has neither a message from the user nor a summary. */
    public boolean isEmpty() {
        return prompts.isEmpty() && text(Part.SUMMARY, 0).isEmpty();
    }

    public boolean hasHostsReply() {
        return replies.stream().anyMatch(reply -> reply.speaker() == Gist.Speaker.HOST);
    }

    /** The user's last message, by which they can tell which conversation this is. */
    public Optional<Gathered> lastWords() {
        return Optional.ofNullable(prompts.peekLast())
                .map(prompt -> new Gathered.Quotation(prompt.message().text(), List.of()));
    }

    /**
     * Returns what came after row {@code sent}. Nothing is withheld from it, so only {@code Disclosure} may call this.
     * If earlier rows were sent, the delegate's replies are left out, because the agent that got those rows wrote them.
     */
    public Gist after(long sent) {
        List<Gist.Message> exchange = Stream.concat(prompts.stream().map(Prompt::message), replies.stream())
                .filter(message -> message.row() > sent && (sent == 0 || message.speaker() != Gist.Speaker.DELEGATE))
                .sorted(Comparator.comparingLong(Gist.Message::row)
                        .thenComparing(message -> message.speaker() == Gist.Speaker.USER))
                .toList();
        List<String> files = edited.keySet().stream()
                .filter(path -> edited.getOrDefault(path, 0L) > sent)
                .toList();
        return new Gist(
                exchange,
                lastLostRow > sent ? lostPrompts : 0,
                text(Part.SUMMARY, sent),
                text(Part.PLAN, sent),
                text(Part.TODOS, sent),
                text(Part.FAILURE, sent),
                new Attached(
                        text(Part.ATTACHED, sent),
                        text(Part.ATTACHED, sent).isEmpty() ? List.of() : attachedFiles,
                        prompts.stream().anyMatch(prompt -> prompt.message().row() > attachedAt)),
                files,
                background.after(
                        sent,
                        prompts.isEmpty() ? 0 : prompts.getLast().message().row()));
    }

    /** Forgets the messages and all that came of them from this row on, because the user has taken them back. */
    public void forgetFrom(long first) {
        removePrompts(prompt -> prompt.message().row() >= first);
        replies.removeIf(reply -> reply.row() >= first);
        parts.values().removeIf(part -> part.row() >= first);
        background.forgetAfter(first);
    }

    /** Forgets only the message in this row. */
    public void unsay(long saidAt) {
        removePrompts(prompt -> prompt.message().row() == saidAt);
    }

    private void removePrompts(Predicate<Prompt> which) {
        promptChars -= prompts.stream()
                .filter(which)
                .mapToInt(ConversationCollector::weight)
                .sum();
        prompts.removeIf(which);
    }

    private String text(Part part, long sent) {
        Gist.Message latest = parts.get(part);
        return latest != null && latest.row() > sent ? latest.text() : "";
    }

    private Gist.Message message(Gist.Speaker speaker, String text) {
        return new Gist.Message(row, speaker, redaction.hide(text));
    }

    /**
     * Returns a message's length plus an allowance for its heading, so that the number of short messages is bounded
     * too.
     */
    private static int weight(Prompt prompt) {
        return prompt.message().text().length() + 20;
    }
}
