package dev.agentbridge.install;

import dev.agentbridge.agents.host.Delegates;
import dev.agentbridge.agents.host.Finding;
import dev.agentbridge.agents.host.Host;
import dev.agentbridge.agents.host.HostSetup;
import dev.agentbridge.agents.host.Permission;
import dev.agentbridge.store.InstallRecord.Section;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** Gives one host the permissions that the user names in an option or agrees to when asked, and no others. */
record HostPermissions(String vendor, Host host, HostSetup setup, Delegates delegates) {
    /** The permissions that the user has said no to, so that an upgrade doesn't ask again. */
    private static final Section DECLINED = new Section("declined_permissions");

    void follow(InstallChoices choices, Asker asker, Consumer<Finding> report) throws IOException {
        host.withdraw(setup, delegates, choices.plans() != null, report);
        if (choices.writes() == InstallChoices.Writes.ASK_FIRST) {
            host.askBeforeWrites(setup, delegates, report);
            noteAnswer(Permission.WRITES, false);
        }
        if (choices.writes() == InstallChoices.Writes.UNASKED) {
            grant(Permission.WRITES, report);
            return;
        }
        if (choices.allow() || agrees(Permission.READS, asker)) {
            grant(Permission.READS, report);
        }
        if (agrees(Permission.WRITES, asker)) {
            grant(Permission.WRITES, report);
        }
    }

    private void grant(Permission permission, Consumer<Finding> report) throws IOException {
        host.allow(setup, delegates, permission).ifPresent(report);
        noteAnswer(permission, true);
    }

    private boolean agrees(Permission permission, Asker asker) throws IOException {
        if (setup.record().words(DECLINED, key()).contains(word(permission))) {
            return false;
        }
        Optional<Boolean> answer =
                host.questionFor(setup, delegates, permission).flatMap(asker::answer);
        if (answer.isPresent()) {
            noteAnswer(permission, answer.get());
        }
        return answer.orElse(false);
    }

    private void noteAnswer(Permission permission, boolean yes) throws IOException {
        Set<String> declined = setup.record().words(DECLINED, key());
        if (yes) {
            declined.remove(word(permission));
        } else {
            declined.add(word(permission));
        }
        setup.record().putWords(DECLINED, key(), declined);
    }

    private String word(Permission permission) {
        return vendor + ":" + permission;
    }

    private Path key() {
        return setup.layout().recordFile();
    }
}
