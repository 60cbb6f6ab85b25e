package dev.agentbridge.core.admit;

import dev.agentbridge.config.Rules;
import dev.agentbridge.config.RulesFiles;
import dev.agentbridge.config.Settings;
import dev.agentbridge.model.Advice;
import dev.agentbridge.model.Refusal;
import java.nio.file.Path;

/** Says where the user lets files be changed at all. */
public final class WriteRules {
    private final Settings settings;
    private final RulesFiles rulesFiles;
    private final Directories directories;

    WriteRules(Settings settings, RulesFiles rulesFiles, Directories directories) {
        this.settings = settings;
        this.rulesFiles = rulesFiles;
        this.directories = directories;
    }

    /** True if the user's own settings forbid writes everywhere. */
    public boolean forbidAll() {
        return settings.readOnly() || rulesFiles.user().readOnly();
    }

    /** True if the user's own settings or the rules of that directory's repository forbid writes there. */
    public boolean forbidIn(Path directory) {
        return rulesFiles.above(directory).stream().anyMatch(Rules::readOnly) || forbidAll();
    }

    void check(DataRules rules, Path directory) {
        check(rules);
        if (directories.isRootOrHome(directory) || directories.isScratch(directory)) {
            throw new Refusal("Write mode is refused in " + directory + ", because /, the home directory and the"
                    + " scratch directory are not projects. " + Advice.USE_PROJECT_FOLDER);
        }
    }

    void check(DataRules rules) {
        if (settings.readOnly()) {
            throw new Refusal(
                    "Writing is off: " + Settings.READ_ONLY + " is set. " + Advice.READ_OR_ASK_USER + " unset it.");
        }
        rules.checkWrite();
    }
}
