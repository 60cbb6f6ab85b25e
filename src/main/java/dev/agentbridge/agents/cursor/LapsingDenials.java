package dev.agentbridge.agents.cursor;

import dev.agentbridge.agents.SettingsFile;
import dev.agentbridge.config.Environment;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.disk.Repositories;
import dev.agentbridge.model.Advice;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.text.Excerpts;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Refuses a call in which one of Cursor's deny rules would not apply. The CLI has no flag with which we could pass the
 * rule ourselves.
 */
final class LapsingDenials {

    private final Environment environment;

    LapsingDenials(Environment environment) {
        this.environment = environment;
    }

    void check(Brief brief) {
        Path directory = brief.origin();
        SettingsFile user = new CursorDenials(environment).fileInUse();
        ProjectConfig project = ProjectConfig.find(directory, environment.userHome());
        List<SettingsFile> files = new ArrayList<>(project.files());
        files.add(user);
        // The CLI would skip a deny list that it can't read. Reading each list here refuses the call instead.
        files.forEach(file -> file.rules("deny"));
        if (!brief.access().mayWrite()) {
            project.allowingChanges()
                    .ifPresent(allowing -> project.files().forEach(file -> checkSwitchedOff(file, allowing, user)));
        }
        if (brief.isolated()) {
            Path root =
                    Repositories.projectRoot(directory, environment.userHome()).orElse(directory);
            files.forEach(file -> checkInCopy(file, root));
            project.files().forEach(file -> checkCopied(file, root, user));
        }
    }

    /** The only flag that drops a repository's allow rules drops the deny rules of all its files too. */
    private static void checkSwitchedOff(SettingsFile file, Path allowing, SettingsFile user) {
        List<String> lost = notRepeated(file, user);
        if (!lost.isEmpty()) {
            throw new Refusal(allowing + " allows more than reading, and Cursor can ignore that in a read-only run only"
                    + " by also ignoring these deny rules of " + file.path() + ": "
                    + Excerpts.oneLine(String.join(", ", lost), 300) + ". Ask another agent instead, "
                    + Advice.USER_CAN_ADD_SETTING + " them to \"permissions.deny\" in " + user.path()
                    + ", where they always apply.");
        }
    }

    /** Outside git, a project's file may lie above the folder that is copied. */
    private static void checkCopied(SettingsFile file, Path root, SettingsFile user) {
        if (!file.path().startsWith(root) && !notRepeated(file, user).isEmpty()) {
            throw new Refusal(file.path() + " has deny rules, and a private copy of " + root + " would lack that file."
                    + " Either " + Advice.WRITE_IN_PLACE + ", " + Advice.USER_CAN_ADD_SETTING + " those rules to "
                    + user.path()
                    + ".");
        }
    }

    private static List<String> notRepeated(SettingsFile file, SettingsFile user) {
        List<String> rules = new ArrayList<>(file.rules("deny"));
        rules.removeAll(user.rules("deny"));
        return rules;
    }

    private void checkInCopy(SettingsFile file, Path root) {
        Path anyCopy = Folders.realParents(environment.stateDirectory().resolve("copies/any"));
        for (String written : file.rules("deny")) {
            CursorRule rule = CursorRule.parse(written);
            boolean lapses = rule.namesFiles()
                    && rule.place(environment.userHome())
                            .filter(place -> !place.inside(anyCopy).containsAll(place.inside(root)))
                            .isPresent();
            if (lapses) {
                throw new Refusal(file.path() + " denies " + Excerpts.oneLine(written, 200) + ", a place in " + root
                        + ", and that rule would not cover the same files in a private copy. Either "
                        + Advice.WRITE_IN_PLACE + ", " + Advice.USER_CAN_REWRITE_RULE
                        + " the rule's path relative to the workspace.");
            }
        }
    }
}
