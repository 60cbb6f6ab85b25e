package dev.agentbridge.install;

import dev.agentbridge.config.Environment;
import dev.agentbridge.store.InstallRecord.Section;
import dev.agentbridge.vendor.Descriptor;
import dev.agentbridge.vendor.LoginFolder;
import dev.agentbridge.vendor.host.Finding;
import dev.agentbridge.vendor.host.Host;
import dev.agentbridge.vendor.host.HostSetup;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * The login of one vendor that a call runs on when its caller names none, as an editor started from the desktop does.
 * It is the login of the first install. A later install adds a host, and must not move everyone else's work to that
 * host's account.
 */
record DefaultLogin(Descriptor vendor, LoginFolder folder, Host host, HostSetup setup) {
    /** Login folders, each with the text that named it. Claude Code on macOS finds its keychain item by that text. */
    private static final Section SPELLINGS = new Section("login_spellings");

    /** The variable's value, or nothing when the first install ran without it. */
    Optional<String> value() {
        Environment first = host.installedLogins(setup).stream()
                .filter(login -> named(login).map(Files::isDirectory).orElse(true))
                .findFirst()
                .orElse(setup.environment());
        return named(first).map(path -> setup.record().get(SPELLINGS, path).orElseGet(() -> spelling(path)));
    }

    /**
     * The variables that show that the vendor's own program is the caller. It gets no default, because when it names no
     * folder it runs on the usual one. They are sorted so that each install writes the same launcher.
     */
    List<String> hostVariables() {
        return vendor.hostVariables().stream().sorted().toList();
    }

    /** Keeps this install's spelling of its folder, for later installs that run without the variable. */
    void remember() throws IOException {
        Optional<Path> path = named(setup.environment());
        if (path.isPresent() && setup.record().get(SPELLINGS, path.get()).isEmpty()) {
            setup.record().put(SPELLINGS, path.get(), spelling(path.get()));
        }
    }

    /** Tells a user who installs for a second login that the default stays. */
    Optional<Finding> notice() {
        Environment environment = setup.environment();
        Optional<Path> kept = value().flatMap(text -> folder.unusualIn(environment.with(folder.variable(), text)));
        if (kept.equals(folder.unusualIn(environment))) {
            return Optional.empty();
        }
        return Optional.of(Finding.ok(
                vendor.title() + " login",
                "calls from other programs stay on the login in "
                        + kept.orElse(environment.userHome().resolve(folder.usualName()))
                        + ", unless they set " + folder.variable()));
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
