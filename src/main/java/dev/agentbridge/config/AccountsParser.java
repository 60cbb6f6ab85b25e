package dev.agentbridge.config;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.model.Target;
import dev.agentbridge.text.Excerpts;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Reads the value of {@code accounts}. It refuses anything that would leave in doubt which login a job runs on. */
record AccountsParser(RulesParser file, JsonParser json) {
    List<ListedAccount> accounts() throws IOException {
        file.expect(json, JsonToken.START_OBJECT, shape());
        List<ListedAccount> accounts = new ArrayList<>();
        while (json.nextToken() == JsonToken.FIELD_NAME) {
            Target name = name(json.currentName());
            if (json.nextToken() != JsonToken.VALUE_NULL) {
                ListedAccount account = account(name);
                accounts.forEach(earlier -> requireApart(earlier, account));
                accounts.add(account);
            }
        }
        return List.copyOf(accounts);
    }

    private Target name(String key) {
        Target name = Target.parse(key);
        if (name.account() == null || name.model() != null || !name.account().matches("[a-z0-9][\\w.-]{0,39}")) {
            throw file.problem(
                    json,
                    "\"" + Excerpts.oneLine(key, 60) + "\" is not an account's name; write one such as \"" + example()
                            + "\", with letters, digits, dots, dashes or underscores after the @");
        }
        String agent = file.agent(json, name.agent());
        if (!file.names().withAccounts().contains(agent)) {
            throw file.problem(
                    json,
                    agent + " has only one login; accounts are for "
                            + Excerpts.listed(file.names().withAccounts(), "and"));
        }
        return new Target(agent, name.account(), null);
    }

    private ListedAccount account(Target name) throws IOException {
        file.expect(json, JsonToken.START_OBJECT, shape());
        String home = null;
        List<Path> folders = List.of();
        while (json.nextToken() == JsonToken.FIELD_NAME) {
            String key = json.currentName();
            boolean isNull = json.nextToken() == JsonToken.VALUE_NULL;
            switch (key) {
                case "home" -> home = isNull ? null : home();
                case "folders" -> folders = isNull ? List.of() : file.list(json, key, "~/work", this::folder);
                default ->
                    throw file.problem(
                            json,
                            "unknown key \"" + Excerpts.oneLine(key, 60) + "\" in " + name
                                    + "; the keys are home and folders");
            }
        }
        if (home == null) {
            throw file.problem(json, name + " needs a \"home\", which is the folder that holds its login");
        }
        return new ListedAccount(name.agent(), Objects.requireNonNull(name.account()), home, folders);
    }

    /** A pattern would match nothing, and the work would run on another login without a word. */
    private Path folder(String written) {
        if (written.contains("*") || written.contains("?")) {
            throw file.problem(
                    json,
                    "\"" + Excerpts.oneLine(written, 200)
                            + "\" is a pattern; list the folder itself, which covers everything below it");
        }
        return file.root(json, written);
    }

    private String home() throws IOException {
        file.expect(json, JsonToken.VALUE_STRING, shape());
        String written = json.getText().strip();
        Path path = file.root(json, written);
        if (written.startsWith("~")) {
            return file.environment().userHome() + written.substring(1);
        }
        return Path.of(written).isAbsolute() ? written : path.toString();
    }

    private void requireApart(ListedAccount one, ListedAccount other) {
        if (!one.vendor().equals(other.vendor())) {
            return;
        }
        if (one.name().equals(other.name())) {
            throw file.problem(json, one.label() + " is listed twice");
        }
        String both = one.label() + " and " + other.label();
        if (Folders.real(one.homeFolder()).equals(Folders.real(other.homeFolder()))) {
            throw file.problem(json, both + " have the same home, so they are one login; keep one of them");
        }
        for (Path folder : one.folders()) {
            if (other.folders().stream().map(Folders::real).anyMatch(Folders.real(folder)::equals)) {
                throw file.problem(json, both + " both list the folder " + folder + "; keep it in one of them");
            }
        }
    }

    private String shape() {
        return "\"accounts\" must look like {\"" + example()
                + "\": {\"home\": \"~/FOLDER\", \"folders\": [\"~/work\"]}}";
    }

    private String example() {
        return file.names().withAccounts().stream().findFirst().orElse("AGENT") + "@work";
    }
}
