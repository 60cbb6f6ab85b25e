package dev.agentbridge.agents.claude;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.agents.AnchoredGlob;
import dev.agentbridge.json.Json;
import dev.agentbridge.model.Relocation;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.io.FilenameUtils;

/**
 * The {@code permissions} of one run. They reach the CLI in one temporary file, so each rule is rewritten to mean there
 * what it meant in its own file.
 */
final class Restrictions {
    private static final String BLOCK_READS = "blockReadsOutsideWorkingDirectories";

    private static final String BLOCK_WRITES = "blockWritesOutsideWorkingDirectories";

    /** Each of these switches only restricts Claude, so it is on if any file turns it on. */
    private static final List<String> SWITCHES = List.of(BLOCK_READS, BLOCK_WRITES, "denyInsteadOfPrompting");

    private record Entry(String kind, ClaudeRule rule) {}

    private final Set<Entry> entries = new LinkedHashSet<>();
    private final List<SettingsSource> sources;
    private final Path directory;
    private final Path home;
    private boolean blocksWritesOutside;

    /** Merges the rules of these files. {@code directory} is where the user would start Claude, and is never a copy. */
    Restrictions(List<SettingsSource> sources, Path directory, Path home) {
        this.sources = sources;
        this.directory = directory;
        this.home = home;
        ClaudeRule.RESTRICTIONS.forEach(this::merge);
    }

    /**
     * Merges one list from all the files. An exception such as {@code Read(!.env.example)} cancels the rules before it,
     * but should cancel only those from its own file. So a file with exceptions goes first, and every later file loses
     * its exceptions.
     */
    private void merge(String kind) {
        List<SettingsSource> ordered = sources.stream()
                .sorted(Comparator.comparing(source -> source.rules(kind).noneMatch(ClaudeRule::isException)))
                .toList();
        for (int i = 0; i < ordered.size(); i++) {
            SettingsSource source = ordered.get(i);
            boolean first = i == 0;
            source.rules(kind).filter(rule -> first || !rule.isException()).forEach(rule -> add(kind, rule, source));
        }
    }

    private void add(String kind, ClaudeRule rule, SettingsSource source) {
        if (!rule.namesFiles() || !rule.isAnchored()) {
            entries.add(new Entry(kind, rule));
            return;
        }
        entries.add(new Entry(kind, rule.at(source.anchor(), rule.path())));
        if (source.followsWorkingDirectory()) {
            entries.add(new Entry(kind, rule.at(directory, rule.path())));
        }
    }

    void deny(ClaudeRule rule) {
        entries.add(new Entry("deny", rule));
    }

    /** Makes each rule hold both in the workspace and in its copy, and denies edits to the workspace. */
    void confineToCopy(Relocation places) {
        tieRelativeRulesTo(places.original());
        for (Entry entry : List.copyOf(entries)) {
            patternsInside(entry.rule(), places.original())
                    .forEach(inside ->
                            entries.add(new Entry(entry.kind(), entry.rule().at(places.copy(), inside))));
        }
        deny(new ClaudeRule("Edit", "").at(places.original(), "**"));
    }

    /** Lets a run in a subfolder read the whole repository, except what a relative rule would deny at the root. */
    void allowReading(Path root) {
        tieRelativeRulesTo(root);
        entries.add(new Entry("allow", new ClaudeRule("Read", "").at(root, "**")));
    }

    /**
     * Adds a {@code deny} rule for each {@code ask} rule on reading. The Grep tool skips the files that a {@code deny}
     * rule covers, but prints those that an {@code ask} rule covers.
     */
    void denyReadsThatWouldAsk() {
        List.copyOf(entries).stream()
                .filter(entry -> entry.kind().equals("ask"))
                .map(Entry::rule)
                .filter(rule -> rule.concernsReading() && !rule.isException())
                .forEach(this::deny);
    }

    /** True if a rule against reading may cover something under this root. */
    boolean restrictsReading(Path root) {
        return restricting()
                .filter(ClaudeRule::concernsReading)
                .anyMatch(rule -> rule.isRelative()
                        || patternsInside(rule, root).findAny().isPresent());
    }

    void blockWritesOutside() {
        blocksWritesOutside = true;
    }

    /** The places that a rule denies to the editing tools. A relative rule starts at {@code workplace}. */
    Stream<AnchoredGlob> deniedToEdits(Path workplace) {
        return restricting()
                .filter(rule -> rule.tool().equals("Edit") && rule.namesFiles() && !rule.isException())
                .flatMap(rule -> rule.isRelative()
                        ? Stream.of(AnchoredGlob.of(workplace, rule.path()))
                        : rule.places(directory, home).stream());
    }

    boolean blocksReadsOutside() {
        return isOn(BLOCK_READS);
    }

    /** True if this list, {@code deny} or {@code ask}, has a rule for every use of the tool. */
    boolean coversWholeTool(String kind, String tool) {
        return entries.stream()
                .filter(entry -> entry.kind().equals(kind))
                .map(Entry::rule)
                .anyMatch(rule -> rule.coversWholeTool() && FilenameUtils.wildcardMatch(tool, rule.tool()));
    }

    ObjectNode json() {
        ObjectNode json = Json.object();
        entries.forEach(
                entry -> json.withArrayProperty(entry.kind()).add(entry.rule().written()));
        SWITCHES.stream().filter(this::isOn).forEach(name -> json.put(name, true));
        return json;
    }

    /** Adds an absolute form of each relative rule, which by itself covers only the folder that Claude runs in. */
    private void tieRelativeRulesTo(Path root) {
        List<Entry> tied = new ArrayList<>();
        for (Entry entry : entries) {
            ClaudeRule rule = entry.rule();
            if (rule.namesFiles() && rule.isRelative() && !rule.isException()) {
                AnchoredGlob above = AnchoredGlob.of(directory, rule.path());
                tied.add(new Entry(
                        entry.kind(),
                        rule.path().startsWith("../")
                                ? rule.at(above.start(), above.rest())
                                : rule.at(root, "**/" + rule.path().replaceFirst("^(\\./|\\*\\*/)", ""))));
            }
        }
        entries.addAll(tied);
    }

    private Stream<String> patternsInside(ClaudeRule rule, Path root) {
        return rule.namesFiles() && !rule.isRelative()
                ? rule.places(directory, home).stream().flatMap(place -> place.inside(root).stream())
                : Stream.empty();
    }

    private Stream<ClaudeRule> restricting() {
        return entries.stream().filter(entry -> !entry.kind().equals("allow")).map(Entry::rule);
    }

    private boolean isOn(String name) {
        return (blocksWritesOutside && name.equals(BLOCK_WRITES))
                || sources.stream()
                        .anyMatch(source ->
                                source.json().path("permissions").path(name).booleanValue());
    }
}
