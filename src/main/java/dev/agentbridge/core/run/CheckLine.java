package dev.agentbridge.core.run;

import dev.agentbridge.model.Advice;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Relocation;
import dev.agentbridge.process.ShellWords;
import dev.agentbridge.process.ShellWords.Word;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * Rewrites a {@code verify} command for a private copy. The workspace's path usually means a place, and becomes the
 * copy's. It may instead be text to search for, and the files in the copy still hold that text unchanged.
 */
final class CheckLine {
    private static final Pattern SEARCH = Pattern.compile("(?:.*/)?(?:[ef]?grep|rg)");
    private static final Pattern PATTERN_FOLLOWS = Pattern.compile("-[a-zA-Z]*e|--regexp");
    private static final Pattern PATTERN_ELSEWHERE = Pattern.compile("(?s)-[ef].*|--(?:regexp=|file).*");
    private static final Pattern VALUE_FOLLOWS = Pattern.compile(
            "-[a-zA-Z]*[ABCm]|-[dDgt]|--(?:include|exclude|exclude-dir|glob|type|max-count|(?:after-|before-)?context)");

    private CheckLine() {}

    /**
     * Returns the line to run in the copy's counterpart of the directory.
     *
     * @param named the paths in the line
     * @param mentions the project's files that hold the workspace's path
     * @throws Refusal if the line may use the workspace's path as text in a way that can't be carried over
     */
    static String inCopy(String line, NamedFiles named, NamedFiles mentions) {
        Relocation copy = named.copy();
        if (!copy.namesOriginal(line)) {
            return line;
        }
        StringBuilder moved = new StringBuilder();
        int done = 0;
        for (List<Word> command : ShellWords.commands(line)) {
            List<Search> searches = searches(command, copy);
            requirePlaces(command, searches, named, mentions);
            for (Search search : searches) {
                // The files may hold either path, and landing turns the copy's into the workspace's. So the command
                // searches for both, and finds what it would find after landing.
                Word pattern = search.pattern();
                String flag = search.isBare() ? "-e " : "";
                moved.append(copy.inCopy(line.substring(done, search.start())))
                        .append(flag + pattern.text() + " -e " + copy.inCopy(pattern.text()))
                        .append(search.start() < pattern.start() ? " --" : "");
                done = pattern.end();
            }
        }
        return moved.append(copy.inCopy(line.substring(done))).toString();
    }

    /**
     * A pattern of grep or ripgrep that names the workspace.
     *
     * @param isBare true if no {@code -e} comes before it
     * @param start where it begins, or where the {@code --} before it does
     */
    private record Search(Word pattern, boolean isBare, int start) {}

    private static List<Search> searches(List<Word> command, Relocation copy) {
        // It may come after a program that runs it, such as git, xargs or find.
        int program = 0;
        while (program < command.size()
                && !SEARCH.matcher(command.get(program).text()).matches()) {
            program++;
        }
        if (program == command.size()) {
            return List.of();
        }
        List<Search> flagged = new ArrayList<>();
        List<Search> bare = new ArrayList<>();
        boolean takesBare = true;
        for (int i = program + 1; i < command.size(); i++) {
            Word word = command.get(i);
            boolean hasNext = i + 1 < command.size();
            if (hasNext && PATTERN_FOLLOWS.matcher(word.text()).matches()) {
                takesBare = false;
                Word pattern = command.get(++i);
                flagged.add(new Search(pattern, false, pattern.start()));
            } else if (PATTERN_ELSEWHERE.matcher(word.text()).matches()) {
                takesBare = false;
            } else if (VALUE_FOLLOWS.matcher(word.text()).matches()) {
                i++;
            } else if (hasNext && word.text().equals("--")) {
                bare.add(new Search(command.get(i + 1), true, word.start()));
                break;
            } else if (!word.text().matches("(?s)(?:-|\\d*[<>]).*")) {
                bare.add(new Search(word, true, word.start()));
            }
        }
        return (takesBare ? bare.stream().limit(1) : flagged.stream())
                .filter(search -> copy.namesOriginal(search.pattern().text()))
                .toList();
    }

    /**
     * Refuses if an argument that isn't a search pattern may use the workspace's path as text. Usually such a path is a
     * place, and can be moved to the copy. It may be text if a file that the line names holds that very path. If the
     * path is only a part of the argument, as in a script for sed, then any file of the project that holds it counts.
     */
    private static void requirePlaces(
            List<Word> command, List<Search> searches, NamedFiles inLine, NamedFiles mentions) {
        Relocation copy = inLine.copy();
        if (command.get(0).text().matches("cd|pushd")) {
            return;
        }
        Pattern path = Pattern.compile(Pattern.quote(copy.original().toString()) + "[\\p{L}\\p{N}_./-]*");
        for (Word word : command.subList(1, command.size())) {
            if (!copy.namesOriginal(word.text())
                    || searches.stream().anyMatch(search -> search.pattern().equals(word))) {
                continue;
            }
            for (String named :
                    path.matcher(word.text()).results().map(MatchResult::group).toList()) {
                boolean standsAlone = word.text().matches("(?:[\\w-]+=|-\\w)?[\"']?" + Pattern.quote(named) + "[\"']?");
                NamedFiles files = standsAlone ? inLine : mentions;
                for (Path holder : files.holding(text -> text.contains(named))) {
                    if (!holder.toString().equals(named)) {
                        throw new Refusal("It names " + named + ", and so does " + holder
                                + ", so that path may be a place to move to the private copy or text to leave as it"
                                + " is. Name a place by a relative path, search for text with grep, or "
                                + Advice.WRITE_IN_PLACE + ".");
                    }
                }
            }
        }
    }
}
