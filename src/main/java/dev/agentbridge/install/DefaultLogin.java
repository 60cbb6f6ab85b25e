package dev.agentbridge.install;

import dev.agentbridge.agents.Descriptor;
import dev.agentbridge.agents.LoginFolder;
import dev.agentbridge.agents.host.Finding;
import dev.agentbridge.agents.host.Host;
import dev.agentbridge.agents.host.HostSetup;
import dev.agentbridge.config.Environment;
import dev.agentbridge.model.Account;
import dev.agentbridge.store.InstallRecord.Section;
import dev.agentbridge.store.LimitStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * The login of one vendor that a call uses when its caller names none, as with an editor started from the desktop. It
 * is the login of the first install. A later install adds a host, and must not move every other caller's work to that
 * host's account. There is one exception. Earlier releases used the latest install's login, so if the installed
 * launcher already leaves callers on the vendor's usual login, they stay there, whichever install came first.
 */
record DefaultLogin(Descriptor vendor, LoginFolder folder, Host host, HostSetup setup) {
    /**
     * The login folders, each with its path exactly as the user wrote it. Claude Code on macOS finds its keychain item
     * by that text.
     */
    private static final Section SPELLINGS = new Section("login_spellings");

    /**
     * Returns the default value of the login folder's variable, or empty if callers should run without the variable.
     */
    Optional<String> value() {
        Optional<InstalledDefault> installed = installed();
        if (installed.isPresent() && unusual(installed.get().folder()).isEmpty()) {
            return installed.get().folder();
        }
        Environment first = host.installedLogins(setup).stream()
                .filter(login -> named(login).map(Files::isDirectory).orElse(true))
                .findFirst()
                .orElse(setup.environment());
        return named(first).map(path -> setup.record().get(SPELLINGS, path).orElseGet(() -> spelling(path)));
    }

    /**
     * Returns the variables that show that the vendor's own program is the caller. That program gets no default,
     * because when it names no folder it is on the usual login. The names are sorted so that each install writes the
     * same launcher.
     */
    List<String> hostVariables() {
        return vendor.hostVariables().stream().sorted().toList();
    }

    /**
     * Records how this install's variable spells the login folder, for later installs that run without the variable.
     */
    void remember() throws IOException {
        Optional<Path> path = named(setup.environment());
        if (path.isPresent() && setup.record().get(SPELLINGS, path.get()).isEmpty()) {
            setup.record().put(SPELLINGS, path.get(), spelling(path.get()));
        }
    }

    /** Returns a notice that the default doesn't change, for a user who installs for a second login. */
    Optional<Finding> notice() {
        Environment environment = setup.environment();
        Optional<Path> kept = unusual(value());
        if (kept.equals(folder.unusualIn(environment))) {
            return Optional.empty();
        }
        return Optional.of(Finding.ok(
                vendor.title() + " login",
                "calls from other programs stay on the login in "
                        + kept.orElse(environment.userHome().resolve(folder.usualName()))
                        + ", unless they set " + folder.variable()));
    }

    /**
     * Forgets stored limits and caps that may belong to another account. An earlier release stored those of every login
     * in the place that now holds only the usual login's. If that release's default was another folder, they would stop
     * calls on the wrong account. Call this before the launcher is replaced.
     *
     * @return a warning if callers now get a different login than before
     */
    Optional<Finding> dropSharedReadings() throws IOException {
        Optional<Path> earlier =
                unusual(installed().filter(old -> !old.sparesHost()).flatMap(InstalledDefault::folder));
        if (earlier.isEmpty()) {
            return Optional.empty();
        }
        new LimitStore(setup.layout().state(), Account.usual(vendor.name())).forget();
        Path now = unusual(value()).orElse(setup.environment().userHome().resolve(folder.usualName()));
        return Optional.of(now)
                .filter(login -> !login.equals(earlier.get()))
                .map(login -> Finding.warning(
                        vendor.title() + " login",
                        "calls from other programs used the login in " + earlier.get()
                                + ", and now use that of your first install, in " + login,
                        "To keep a program on the other login, set " + folder.variable() + " for it."));
    }

    private Optional<InstalledDefault> installed() {
        return InstalledDefault.of(folder.variable(), setup.layout());
    }

    private Optional<Path> unusual(Optional<String> value) {
        return value.flatMap(text -> folder.unusualIn(setup.environment().with(folder.variable(), text)));
    }

    private String spelling(Path path) {
        Environment environment = setup.environment();
        return environment
                .get(folder.variable())
                .filter(typed -> named(environment).equals(Optional.of(path))
                        && Path.of(typed).isAbsolute())
                .orElse(path.toString());
    }

    private Optional<Path> named(Environment environment) {
        return environment.path(folder.variable()).map(Path::normalize);
    }
}
