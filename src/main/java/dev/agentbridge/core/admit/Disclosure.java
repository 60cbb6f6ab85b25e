package dev.agentbridge.core.admit;

import dev.agentbridge.agents.TouchedPlaces;
import dev.agentbridge.agents.host.ConversationCollector;
import dev.agentbridge.agents.host.Gist;
import dev.agentbridge.config.Environment;
import dev.agentbridge.model.Attachment;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.Changes;
import dev.agentbridge.model.EndedProcess;
import dev.agentbridge.model.Gathered;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Relocation;
import dev.agentbridge.model.Visits;
import dev.agentbridge.secret.QuotedLines;
import dev.agentbridge.secret.Redaction;
import dev.agentbridge.text.Excerpts;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Decides whether a text may go to one reader, which is an agent or the caller that reads our reply. It remembers what
 * it withheld, so that the brief and the receipt can say so. Everything that we gather for an agent passes through
 * here. An instance is for one thread.
 *
 * <p>A file is judged by its path. Free text, such as a check's output, has no path. It is withheld whole if it came
 * from a repository that forbids the agent, and otherwise loses only the lines and values that it quotes from withheld
 * files.
 */
public final class Disclosure {
    private static final String ALL_WITHHELD = "(This text is withheld.)";
    private static final int MOST_NAMED = 30;

    /** The notice must fit into a hand-off's brief, whatever the files are called. */
    private static final int MOST_LIST_CHARS = 3000;

    private final String readerName;
    private final FileRules rules;
    private final WithheldContents contents;
    private final Redaction keys;
    private final Environment environment;
    private final Set<Withheld> withheld = new LinkedHashSet<>();
    private boolean hidKeys;

    Disclosure(String readerName, FileRules rules, Redaction keys, Environment environment) {
        this.readerName = readerName;
        this.rules = rules;
        this.contents = new WithheldContents(rules);
        this.keys = keys;
        this.environment = environment;
    }

    /** Returns the brief as its agent gets it: first the context, then the task, then a notice of anything withheld. */
    public Disclosed of(Brief brief) {
        String context = brief.context().stream().map(this::of).collect(Collectors.joining());
        List<Attachment> attachments = brief.attachments().stream()
                .flatMap(attachment -> of(attachment).stream())
                .toList();
        Relocation places = brief.relocation();
        String task = (places == null ? context : places.inCopy(context)) + ofWords(brief.task());
        return new Disclosed(brief.with()
                .task(task + notice().map(notice -> "\n\n" + notice).orElse(""))
                .context(List.of())
                .attachments(attachments)
                .build());
    }

    public String of(Gathered gathered) {
        if (gathered instanceof Gathered.Diff diff) {
            return withoutKeys(ofPatch(diff.root(), diff.text(), diff.openHeader()));
        }
        if (gathered instanceof Gathered.Quotation quotation) {
            TouchedPlaces origins = placesIn(quotation.origins());
            // A command names its program, which may be installed in a repository outside allowed_roots. That alone
            // hides nothing.
            Optional<Withheld> closed = closedAmong(origins)
                    .filter(place -> place.reason() != Withheld.Reason.OUTSIDE_ROOTS)
                    .findFirst();
            closed.ifPresent(withheld::add);
            return closed.isPresent()
                    ? ALL_WITHHELD
                    : cleanerFor(quotation.text(), origins).apply(quotation.text());
        }
        return ofWords(((Gathered.Wording) gathered).words());
    }

    /** Returns the note on what is withheld if that is every file in the diff, and otherwise empty. */
    Optional<String> ofWhollyWithheld(Gathered.Diff diff) {
        boolean showsAny = diff.text()
                .lines()
                .map(PatchSections::namesIn)
                .anyMatch(names -> !names.isEmpty() && names.stream().noneMatch(name -> withholds(diff.root(), name)));
        return showsAny ? Optional.empty() : Optional.of(String.join(" ", notes()));
    }

    /** Returns the part of a conversation after that row, cleaned. It refuses as {@link #requireAllowed} does. */
    public Gist of(ConversationCollector conversation, long afterRow) {
        requireAllowed(conversation);
        Gist gist = conversation.after(afterRow).withoutFiles(this::withholds);
        return gist.withText(cleanerFor(gist.allText(), conversation.places()));
    }

    /**
     * Cleans a text that the host's model wrote in this conversation, such as a plan. It may quote anything that the model
     * read there, so it is also refused as {@link #requireAllowed} does.
     */
    public String ofWordsFrom(ConversationCollector conversation, String words) {
        requireAllowed(conversation);
        return cleanerFor(words, conversation.places()).apply(words);
    }

    /** True if the text quotes or cites a file that is withheld from this reader, or if its author is known to have opened one. */
    public boolean drawsOnWithheld(Gathered.Quotation quotation) {
        TouchedPlaces origins = placesIn(quotation.origins());
        quotation.origins().forEach(origins::matchedIn);
        List<Withheld> found = new ArrayList<>();
        origins.files().forEach(file -> rules.ofFileOrTarget(file).ifPresent(found::add));
        QuotedLines unused = contents.in(quotation.text(), origins, found::add);
        return !found.isEmpty() || citesWithheld(quotation.text());
    }

    /**
     * Names a file of the project that is denied to this reader, and that another agent's search could therefore give
     * away. Secret stores don't count, since their values are recognised in any text.
     */
    public Optional<String> anyDeniedFile() {
        return contents.anyDenied().map(denied -> name(denied.place()) + " (" + denied.why() + ")");
    }

    /** True if the text names a withheld file. Ordinary code names files such as .env, so a secret store counts only
     * with a line number after its name, which shows that the author has read it. */
    private boolean citesWithheld(String text) {
        TouchedPlaces named = placesIn(List.of());
        // A full stop after a name would be taken for a part of it.
        named.namedIn(text.replaceAll("\\.(?!\\S)", ""));
        return named.files().stream()
                .anyMatch(file -> rules.ofFileOrTarget(file)
                        .filter(verdict ->
                                verdict.reason() != Withheld.Reason.SECRET_STORE || hasLineNumber(file, text))
                        .isPresent());
    }

    private static boolean hasLineNumber(Path file, String text) {
        return Pattern.compile(Pattern.quote(String.valueOf(file.getFileName())) + ":\\d")
                .matcher(text)
                .find();
    }

    /** Returns the places that these commands, paths or steps mention. */
    private TouchedPlaces placesIn(List<String> texts) {
        TouchedPlaces places = new TouchedPlaces(rules.directory(), environment);
        texts.forEach(places::mentionedIn);
        return places;
    }

    /** Returns a function that cleans any part of this text from the project's own files, as a quotation is cleaned. */
    UnaryOperator<String> cleanerFor(String text) {
        return cleanerFor(text, placesIn(List.of()));
    }

    /** Returns a stored job as this reader may see it. The agent's answer is never edited. */
    public Outcome of(Outcome job) {
        Changes changes = job.changes();
        Outcome.Verification check = job.verification();
        return job.withChanges(changes == null ? null : of(changes))
                .withEnding(job.ending().withEndedProcesses(ofEnded(job.ending().endedProcesses())))
                .withVerification(
                        check == null
                                ? null
                                : new Outcome.Verification(
                                        check.command(),
                                        check.exitCode(),
                                        of(new Gathered.Quotation(
                                                check.outputTail(),
                                                List.of(
                                                        check.command(),
                                                        Objects.toString(
                                                                job.subject().verify(), ""))))));
    }

    /** Cleans the command lines of ended processes like a check's output, since they may hold values from any file. */
    public List<EndedProcess> ofEnded(List<EndedProcess> processes) {
        String text = processes.stream().flatMap(EndedProcess::texts).collect(Collectors.joining("\n"));
        try {
            UnaryOperator<String> cleaner = cleanerFor(text, placesIn(List.of(text)));
            return processes.stream().map(process -> process.withText(cleaner)).toList();
        } catch (Refusal unreadableRules) {
            return processes.stream()
                    .map(any -> new EndedProcess(ALL_WITHHELD, null))
                    .toList();
        }
    }

    /**
     * Returns a job's changes without the withheld parts of the patch. Every file is still listed, so that no edit is
     * hidden.
     */
    public Changes of(Changes changes) {
        String patch = changes.patch();
        if (patch == null) {
            return changes;
        }
        List<String> notes = new ArrayList<>(changes.notes());
        String shown;
        try {
            shown = ofPatch(rules.root(), patch, "");
            list().ifPresent(list -> notes.add("Left out of this patch: " + list + "."));
        } catch (Refusal unreadable) {
            shown = "";
            notes.add("The patch is left out. " + unreadable.getMessage());
        }
        return changes.withPatch(shown).withNotes(notes.stream().distinct().toList());
    }

    /**
     * Refuses a conversation that has touched a repository that forbids the agent. Nobody can tell which of its words
     * came from there, and withholding all of them would leave the agent nothing to go on.
     */
    public void requireAllowed(ConversationCollector conversation) {
        rules.requireReadable();
        closedAmong(conversation.places()).findFirst().ifPresent(closed -> {
            throw new Refusal(
                    readerName + " may not be used here: the conversation has touched " + closed.place() + " ("
                            + closed.why() + "). Hand it to an agent that is allowed there, or give " + readerName
                            + " a task of its own with `agent-bridge ask`.");
        });
    }

    /** Refuses, naming the settings file, if a denial that may cover one of these attachments can't be read. */
    void requireReadableRules(List<Attachment> attachments) {
        rules.requireReadable();
        attachments.forEach(this::verdict);
    }

    /** Returns why this attachment is withheld, or empty if it will be sent. */
    Optional<String> objectionTo(Attachment attachment) {
        return verdict(attachment).map(Withheld::why);
    }

    /** True if the content of this file is withheld, which the notice then says. */
    boolean withholds(Path file) {
        Optional<Withheld> verdict = rules.ofFileOrTarget(file);
        verdict.ifPresent(withheld::add);
        return verdict.isPresent();
    }

    /** Tells the agent what was withheld, so that it doesn't take a part for the whole. It is empty if nothing was. */
    public Optional<String> notice() {
        return list().map(list -> "(agent-bridge withheld the content of these: " + list
                + ". Don't look it up by other means, and never write " + Redaction.HIDDEN
                + " in place of a real value.)");
    }

    /** Returns the receipt's note on what was withheld, if anything was. */
    public List<String> notes() {
        return list().map(list -> "Withheld from " + readerName + ": " + list + ".").stream()
                .toList();
    }

    private Optional<Attachment> of(Attachment attachment) {
        Optional<Withheld> verdict = verdict(attachment);
        if (verdict.isPresent()) {
            withheld.add(verdict.get());
            return Optional.empty();
        }
        if (attachment instanceof Attachment.Diff changes) {
            String shown = changes.diff().isEmpty() ? "(There are no changes.)" : of(changes.diff());
            return Optional.of(new Attachment.Text(changes.name(), shown.isBlank() ? ALL_WITHHELD : shown, null));
        }
        if (attachment instanceof Attachment.Text file) {
            return Optional.of(new Attachment.Text(file.name(), ofWords(file.text()), file.file()));
        }
        return Optional.of(attachment);
    }

    private Optional<Withheld> verdict(Attachment attachment) {
        return Optional.ofNullable(attachment.file()).flatMap(rules::ofFileOrTarget);
    }

    private String ofPatch(Path root, String patch, String openHeader) {
        CopiedFiles copies = new CopiedFiles(root, rules, contents);
        Map<String, Withheld> copied = copies.in(patch, openHeader);
        String kept =
                PatchSections.ofPatch(patch, openHeader, name -> copied.containsKey(name) || withholds(root, name));
        withheld.addAll(copied.values());
        return copies.withoutPasswordsInSamples(kept, withheld::add);
    }

    private boolean withholds(Path root, String name) {
        Optional<Withheld> verdict = rules.ofFile(PatchSections.fileOf(root, name));
        verdict.ifPresent(withheld::add);
        return verdict.isPresent();
    }

    private Stream<Withheld> closedAmong(TouchedPlaces places) {
        Visits visits = places.visits();
        return Stream.concat(
                visits.folders().stream().flatMap(folder -> rules.ofFolder(folder).stream()),
                visits.searched().stream().flatMap(folder -> rules.below(folder).stream()));
    }

    /**
     * Returns a function that cleans this text or any part of it. The withheld files are then read only once for all
     * parts.
     */
    private UnaryOperator<String> cleanerFor(String text, TouchedPlaces origins) {
        if (text.isBlank()) {
            return UnaryOperator.identity();
        }
        // The keys in this text were hidden when it was read or stored, and the notice must mention those too.
        hidKeys |= text.contains(Redaction.HIDDEN);
        QuotedLines quoted = contents.in(text, origins, withheld::add);
        return part -> quoted.hide(ofWords(part));
    }

    /**
     * Cleans the caller's own words. They may hold a pasted or piped diff, which reveals as much as one that we make.
     */
    private String ofWords(String text) {
        CopiedFiles copies = new CopiedFiles(rules.root(), rules, contents);
        Map<String, Withheld> copied = copies.in(text, "");
        String kept = PatchSections.ofText(text, name -> copied.containsKey(name) || withholds(baseOf(name), name));
        withheld.addAll(copied.values());
        return withoutKeys(copies.withoutPasswordsInSamples(kept, withheld::add));
    }

    /** The paths of a piped diff may start in the directory, as those of {@code git diff --relative} do. */
    private Path baseOf(String name) {
        return new File(rules.directory().toFile(), name).exists()
                        && !new File(rules.root().toFile(), name).exists()
                ? rules.directory()
                : rules.root();
    }

    private String withoutKeys(String text) {
        String safe = keys.hide(text);
        hidKeys |= !safe.equals(text);
        return safe;
    }

    /** Lists all that was withheld so far, such as {@code .env, id_rsa (looks like a secret store)}. */
    public Optional<String> list() {
        Map<String, List<String>> byReason = new LinkedHashMap<>();
        withheld.forEach(item ->
                byReason.computeIfAbsent(item.why(), any -> new ArrayList<>()).add(name(item.place())));
        List<String> groups = new ArrayList<>();
        byReason.forEach((why, names) ->
                groups.add(String.join(", ", names.subList(0, Math.min(names.size(), MOST_NAMED)))
                        + (names.size() > MOST_NAMED ? " and " + (names.size() - MOST_NAMED) + " more" : "")
                        + " (" + why + ")"));
        if (hidKeys) {
            groups.add("keys and passwords in known formats (shown as " + Redaction.HIDDEN + ")");
        }
        return groups.isEmpty()
                ? Optional.empty()
                : Optional.of(Excerpts.oneLine(keys.hide(String.join("; ", groups)), MOST_LIST_CHARS));
    }

    private String name(Path place) {
        Path root = rules.root();
        return (place.startsWith(root) && !place.equals(root) ? root.relativize(place) : place).toString();
    }
}
