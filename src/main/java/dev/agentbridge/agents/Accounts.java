package dev.agentbridge.agents;

import dev.agentbridge.config.Environment;
import dev.agentbridge.config.ListedAccount;
import dev.agentbridge.config.Rules;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.disk.Repositories;
import dev.agentbridge.model.Account;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.text.Excerpts;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Decides which of the user's logins some work runs on. It never looks at a usage limit, because the vendors forbid moving work to another login to get round one. */
public final class Accounts {
    private final Rules user;
    private final Vendors vendors;
    private final Environment environment;

    Accounts(Rules user, Vendors vendors, Environment environment) {
        this.user = user;
        this.vendors = vendors;
        this.environment = environment;
    }

    /** Returns the accounts in the user's settings. */
    public List<Account> listed() {
        return user.accounts().stream().map(this::accountOf).toList();
    }

    /**
     * Returns the account that a person named, or else that of the nearest listed folder, or else the inherited one.
     *
     * @param inherited the login that the environment selects, which is the calling host's or else the default
     */
    public Account forWork(Account inherited, @Nullable String name, Path directory) {
        if (name != null) {
            return named(inherited.vendor(), name);
        }
        return ofFolder(inherited.vendor(), directory).orElseGet(() -> withName(inherited));
    }

    /** Returns the account of the nearest listed folder. A linked work tree also counts as lying in its main checkout. */
    public Optional<Account> ofFolder(String vendor, Path directory) {
        List<ListedAccount> accounts = ofVendor(vendor);
        if (accounts.isEmpty()) {
            return Optional.empty();
        }
        Path here = Folders.real(directory);
        Path checkout = Repositories.top(here)
                .map(top -> Repositories.mainWorkTree(top).resolve(top.relativize(here)))
                .orElse(here);
        ListedAccount nearest = null;
        int depth = -1;
        for (Path place : List.of(here, checkout)) {
            for (ListedAccount account : accounts) {
                for (Path listed : account.folders()) {
                    Path folder = Folders.real(listed);
                    if (place.startsWith(folder) && folder.getNameCount() > depth) {
                        nearest = account;
                        depth = folder.getNameCount();
                    }
                }
            }
        }
        return Optional.ofNullable(nearest).map(this::accountOf);
    }

    /** Returns the same login under the name that the user's settings give it now, if any. */
    public Account withName(Account login) {
        return entryOf(login).map(this::accountOf).orElseGet(() -> new Account(login.vendor(), login.loginFolder()));
    }

    public List<Path> foldersOf(Account account) {
        return entryOf(account).map(ListedAccount::folders).orElse(List.of());
    }

    /** Returns the text with which the CLI's variable selects this account's folder. */
    String homeOf(Account account, LoginFolder login) {
        return entryOf(account)
                .map(ListedAccount::home)
                .orElseGet(() -> Objects.requireNonNullElseGet(
                                account.loginFolder(),
                                () -> environment.userHome().resolve(login.usualName()))
                        .toString());
    }

    private Account named(String vendor, String name) {
        List<ListedAccount> candidates = ofVendor(vendor);
        return candidates.stream()
                .filter(account -> account.name().equals(name))
                .map(this::accountOf)
                .findFirst()
                .orElseThrow(() ->
                        new Refusal("There is no account \"" + Excerpts.oneLine(vendor + "@" + name, 60) + "\". "
                                + (loginFolder(vendor) == null
                                        ? vendor + " has only one login, so leave the account out."
                                        : candidates.isEmpty()
                                                ? "Add it to \"accounts\" in " + user.file() + "."
                                                : "Use "
                                                        + Excerpts.listed(
                                                                candidates.stream()
                                                                        .map(ListedAccount::label)
                                                                        .toList(),
                                                                "or")
                                                        + ", or add it to \"accounts\" in " + user.file() + ".")));
    }

    private Optional<ListedAccount> entryOf(Account login) {
        return ofVendor(login.vendor()).stream()
                .filter(entry -> accountOf(entry).isSameLogin(login))
                .findFirst();
    }

    private List<ListedAccount> ofVendor(String vendor) {
        return user.accounts().stream()
                .filter(account -> account.vendor().equals(vendor))
                .toList();
    }

    private Account accountOf(ListedAccount entry) {
        LoginFolder login = Objects.requireNonNull(loginFolder(entry.vendor()));
        Path folder = login.unusualIn(environment.with(login.variable(), entry.home()))
                .orElse(null);
        return new Account(entry.vendor(), folder, entry.name());
    }

    private @Nullable LoginFolder loginFolder(String vendor) {
        return Vendors.named(vendors.agents(), vendor)
                .map(Descriptor::loginFolder)
                .orElse(null);
    }
}
