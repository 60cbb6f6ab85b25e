package dev.agentbridge.core.admit;

import dev.agentbridge.secret.QuotedLines;
import dev.agentbridge.secret.SecretFiles;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds the new files in a patch that are really withheld files under another name. Git can't tell us, since it reports
 * a move only once it is staged, and never reports a copy.
 */
final class CopiedFiles {
    private static final Pattern SECTION = Pattern.compile("(?md)^(?=diff --git )");

    /** Two files that share fewer characters than this are taken to share them by chance. */
    private static final int LEAST_SHARED = 8;

    private final Path root;
    private final FileRules rules;
    private final WithheldContents contents;

    CopiedFiles(Path root, FileRules rules, WithheldContents contents) {
        this.root = root;
        this.rules = rules;
        this.contents = contents;
    }

    /** A file's distinct lines, and the sum of their lengths. */
    private record Lines(String name, Set<String> lines, int size) {
        static Lines of(String name, Stream<String> text) {
            Set<String> lines = text.map(String::strip).collect(Collectors.toSet());
            return new Lines(
                    name, lines, lines.stream().mapToInt(String::length).sum());
        }
    }

    /** Returns the verdict on each copy, by its name in the patch. */
    Map<String, Withheld> in(String patch, String openHeader) {
        List<Lines> added = new ArrayList<>();
        Map<Path, Lines> moved = new LinkedHashMap<>();
        for (String section : sectionsOf(openHeader + "\n" + patch)) {
            int headerEnd = Math.max(section.indexOf('\n'), 0);
            String header = section.substring(0, headerEnd);
            // A page of a patch doesn't show whether the file in which it begins is new.
            boolean isNew = section.startsWith("\nnew file", headerEnd) || header.equals(openHeader);
            if (!isNew && !section.contains("\n-")) {
                continue;
            }
            for (String name : namesOf(section)) {
                Path file = PatchSections.fileOf(root, name);
                if (rules.ofFile(file).isPresent()) {
                    moved.put(file, Lines.of(name, marked(section, '-')));
                } else if (isNew && !SecretFiles.isSample(file)) {
                    // The patch may hold only a part of the file, and a held result is not on the disk.
                    added.add(Lines.of(name, marked(section, '+')));
                    if (!openHeader.isEmpty() || patch.endsWith(section.substring(headerEnd))) {
                        added.add(Lines.of(name, WithheldContents.textOf(file).lines()));
                    }
                }
            }
        }
        Map<String, Withheld> copies = new LinkedHashMap<>();
        if (!added.isEmpty()) {
            Map<String, List<Integer>> holders = holdersOfEachLine(added);
            BiConsumer<Path, Lines> compare = (file, original) -> copiesOf(original, added, holders)
                    .forEach(name ->
                            copies.putIfAbsent(name, new Withheld(root.resolve(name), Withheld.Reason.COPIED, file)));
            moved.forEach(compare);
            contents.forEachInProject((file, text) -> compare.accept(file, Lines.of("", text.lines())));
        }
        return copies;
    }

    /**
     * Hides real passwords in sample files. A sample such as .env.example is sent, but it may have been copied from the
     * real file.
     */
    String withoutPasswordsInSamples(String patch, Consumer<Withheld> quoted) {
        List<String> sections = sectionsOf(patch);
        Set<String> samples = sections.stream().filter(this::isSample).collect(Collectors.toSet());
        if (samples.isEmpty()) {
            return patch;
        }
        QuotedLines passwords = contents.passwordsIn(
                samples.stream().map(CopiedFiles::hunksOf).collect(Collectors.joining("\n")), quoted);
        StringBuilder shown = new StringBuilder();
        for (String section : sections) {
            String hunks = samples.contains(section) ? hunksOf(section) : "";
            shown.append(section, 0, section.length() - hunks.length()).append(passwords.hide(hunks));
        }
        return shown.toString();
    }

    /** Splits a patch by file. Most texts hold no patch, and the first test spares them the slower search. */
    private static List<String> sectionsOf(String patch) {
        return patch.contains("diff --git ") ? List.of(SECTION.split(patch, -1)) : List.of(patch);
    }

    private static String hunksOf(String section) {
        return section.substring(section.indexOf("\n@@") + 1);
    }

    private boolean isSample(String section) {
        return namesOf(section).stream()
                .map(name -> PatchSections.fileOf(root, name))
                .anyMatch(file -> SecretFiles.isSample(file) && !SecretFiles.isCode(file));
    }

    private static List<String> namesOf(String section) {
        return PatchSections.namesIn(section.lines().findFirst().orElse(""));
    }

    private static Map<String, List<Integer>> holdersOfEachLine(List<Lines> files) {
        Map<String, List<Integer>> holders = new HashMap<>();
        for (int i = 0; i < files.size(); i++) {
            for (String line : files.get(i).lines()) {
                holders.computeIfAbsent(line, any -> new ArrayList<>()).add(i);
            }
        }
        return holders;
    }

    /** As in git, two files are alike when they share half of the larger one. */
    private static Stream<String> copiesOf(Lines original, List<Lines> added, Map<String, List<Integer>> holders) {
        Map<Integer, Integer> shared = new TreeMap<>();
        original.lines()
                .forEach(line -> holders.getOrDefault(line, List.of())
                        .forEach(file -> shared.merge(file, line.length(), Integer::sum)));
        return shared.entrySet().stream()
                .filter(file -> file.getValue() >= LEAST_SHARED
                        && 2 * file.getValue()
                                >= Math.max(
                                        original.size(),
                                        added.get(file.getKey()).size()))
                .map(file -> added.get(file.getKey()).name());
    }

    private static Stream<String> marked(String section, char mark) {
        return hunksOf(section)
                .lines()
                .filter(line -> !line.isEmpty() && line.charAt(0) == mark)
                .map(line -> line.substring(1));
    }
}
