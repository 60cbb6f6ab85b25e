package dev.agentbridge.install;

import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.agentbridge.agents.Descriptor;
import dev.agentbridge.agents.Vendors;
import dev.agentbridge.agents.host.Finding;
import dev.agentbridge.agents.host.JsonFile;
import dev.agentbridge.agents.host.Layout;
import dev.agentbridge.agents.host.UserFiles;
import dev.agentbridge.config.Environment;
import dev.agentbridge.config.Rules;
import dev.agentbridge.json.Json;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Target;
import dev.agentbridge.text.Excerpts;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Pattern;

/** The user's list of plans, which is {@code fallback} in their {@code config.json}. An edit keeps every other byte. */
public final class PlanList {
    private static final String KEY = "fallback";

    /** A model's id may have options in square brackets, and a comma between them doesn't end the entry. */
    private static final Pattern SEPARATOR = Pattern.compile(",(?![^\\[]*])");

    private final Vendors vendors;
    private final Environment environment;
    private final Path file;

    public PlanList(Vendors vendors, Layout layout) {
        this.vendors = vendors;
        this.environment = layout.environment();
        this.file = layout.state().resolve("config.json");
    }

    /** Reads a list such as {@code cursor,claude@work:opus}. An entry that the settings would not accept is refused. */
    public List<Target> parse(String text) throws IOException {
        List<Target> list = new ArrayList<>();
        for (String written : SEPARATOR.split(text, -1)) {
            Target entry = entry(written.strip());
            if (list.contains(entry)) {
                throw new Refusal(entry + " is in the list twice. Name it once.");
            }
            list.add(entry);
        }
        return list;
    }

    /** True if the settings can be read and have no list, not even an empty one. */
    public boolean isUnset() {
        try {
            return vendors.rulesFiles(environment).user().fallback().isEmpty()
                    && !JsonFile.read(file).get(KEY).isArray();
        } catch (IOException | Refusal unreadable) {
            return false;
        }
    }

    /** Returns the list. Settings that can't be read count as having none. */
    public List<Target> entries() {
        try {
            return vendors.rulesFiles(environment).user().fallback();
        } catch (Refusal unreadable) {
            return List.of();
        }
    }

    /** Refuses, and changes nothing, if the file can't be edited safely. */
    Finding write(List<Target> list) throws IOException {
        JsonFile before = JsonFile.read(file);
        if (before.get(KEY).isMissingNode()) {
            // The new list can't mend a fault elsewhere, and it would hide that a failed save has emptied the file.
            Rules unused = vendors.rulesFiles(environment).user();
        }
        ArrayNode entries = Json.array();
        list.forEach(entry -> entries.add(entry.toString()));
        byte[] after = before.edit(text -> text.with(entries, KEY)).bytes();
        if (Arrays.equals(before.bytes(), after)) {
            return Finding.ok("plans", file + " is up to date");
        }
        UserFiles.write(file, after);
        return Finding.changed("plans", "saved your list in " + file);
    }

    private Target entry(String written) throws IOException {
        String quoted = "\"" + Excerpts.oneLine(written, 60) + "\"";
        Target given = Target.parse(written);
        Target entry = new Target(given.agent().toLowerCase(Locale.ROOT), given.account(), given.model());
        Descriptor agent = Vendors.named(vendors.agents(), entry.agent())
                .orElseThrow(() -> new Refusal(
                        quoted + " names no agent. Write " + Excerpts.listed(Vendors.names(vendors.askable()), "or")
                                + ", with commas between them. Each may be followed by @ACCOUNT, :MODEL or both."));
        if (written.contains(":")
                && Target.modelId(Objects.requireNonNullElse(entry.model(), "")).isEmpty()) {
            throw new Refusal(quoted + " needs a model's id after the colon.");
        }
        if (entry.account() != null && agent.loginFolder() == null) {
            throw new Refusal(
                    quoted + " names an account, but " + agent.title() + " has only one login. Leave the account out.");
        }
        if (entry.account() != null && !hasAccount(entry.plan())) {
            throw new Refusal(
                    quoted + " names an account that is not under \"accounts\" in " + file + ". Add it there first.");
        }
        return entry;
    }

    /** Looks at the file's text and not at the parsed settings, because a faulty list in them is about to be replaced. */
    private boolean hasAccount(String plan) throws IOException {
        return JsonFile.read(file)
                .get("accounts")
                .propertyStream()
                .anyMatch(account -> account.getValue().isObject()
                        && Target.parse(account.getKey()).plan().equalsIgnoreCase(plan));
    }
}
