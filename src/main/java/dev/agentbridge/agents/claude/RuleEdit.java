package dev.agentbridge.agents.claude;

import com.fasterxml.jackson.databind.node.TextNode;
import dev.agentbridge.agents.host.JsonFile;
import dev.agentbridge.agents.host.UserFiles;
import dev.agentbridge.store.InstallRecord;
import dev.agentbridge.store.InstallRecord.Section;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Set;

/**
 * One change to the permission rules in a settings file. The install record keeps how those rules differ from the user's
 * own, so that an uninstall can put them back.
 */
final class RuleEdit {
    private static final Section ADDED_ALLOW = new Section("claude_rules");
    private static final Section ADDED_ASK = new Section("claude_ask_rules");

    /** The {@code ask} rules that we took out, and had no record of adding. */
    private static final Section LIFTED_ASK = new Section("claude_lifted_rules");

    /** What we had to create to hold the rules: {@link #THE_FILE}, or a key in it. */
    private static final Section CREATED = new Section("claude_rule_lists");

    private static final String THE_FILE = "file";
    private static final String PERMISSIONS = "permissions";
    private static final String ALLOW = "allow";
    private static final String ASK = "ask";

    private final Path file;
    private final InstallRecord record;
    private final JsonFile before;
    private final Set<String> addedAllow;
    private final Set<String> addedAsk;
    private final Set<String> liftedAsk;
    private final Set<String> created;
    private JsonFile settings;

    RuleEdit(Path file, InstallRecord record) throws IOException {
        this.file = file;
        this.record = record;
        before = JsonFile.read(file);
        settings = before;
        addedAllow = addedAllowRules(file, record);
        addedAsk = record.words(ADDED_ASK, file);
        liftedAsk = record.words(LIFTED_ASK, file);
        created = record.words(CREATED, file);
    }

    static Set<String> addedAllowRules(Path file, InstallRecord record) {
        return record.words(ADDED_ALLOW, file);
    }

    static boolean hasChanged(Path file, InstallRecord record) {
        return List.of(ADDED_ALLOW, ADDED_ASK, LIFTED_ASK, CREATED).stream()
                .anyMatch(section -> !record.words(section, file).isEmpty());
    }

    void allow(String rule) throws IOException {
        if (add(ALLOW, rule)) {
            addedAllow.add(rule);
        }
    }

    /** Returns false if the rule wasn't there. */
    boolean dropAllow(String rule) throws IOException {
        addedAllow.remove(rule);
        return remove(ALLOW, rule);
    }

    /** Returns false if the rule was there already. */
    boolean ask(String rule) throws IOException {
        boolean wasLifted = liftedAsk.remove(rule);
        boolean added = add(ASK, rule);
        if (added && !wasLifted) {
            addedAsk.add(rule);
        }
        return added;
    }

    /** Takes the rule out. If it was the user's own, {@link #undoAll} puts it back. */
    void liftAsk(String rule) throws IOException {
        boolean wasOurs = addedAsk.remove(rule);
        if (remove(ASK, rule) && !wasOurs) {
            liftedAsk.add(rule);
        }
    }

    /** Takes the rule out for good. */
    void dropAsk(String rule) throws IOException {
        addedAsk.remove(rule);
        liftedAsk.remove(rule);
        remove(ASK, rule);
    }

    /** Takes back every change that we have made to the rules, and saves. Returns false if none was left. */
    boolean undoAll() throws IOException {
        if (!Files.exists(file)) {
            return false;
        }
        for (String rule : List.copyOf(addedAllow)) {
            dropAllow(rule);
        }
        for (String rule : List.copyOf(addedAsk)) {
            dropAsk(rule);
        }
        for (String rule : List.copyOf(liftedAsk)) {
            ask(rule);
        }
        for (String list : List.of(ALLOW, ASK)) {
            if (created.remove(list) && settings.get(PERMISSIONS, list).isEmpty()) {
                settings = settings.edit(text -> text.without(PERMISSIONS, list));
            }
        }
        if (created.remove(PERMISSIONS) && settings.get(PERMISSIONS).isEmpty()) {
            settings = settings.edit(text -> text.without(PERMISSIONS));
        }
        boolean deletes = created.remove(THE_FILE) && settings.get().isEmpty();
        boolean changed = save();
        if (deletes) {
            Files.delete(UserFiles.target(file));
        }
        return changed;
    }

    /**
     * Writes all the changes at once, so that no call is allowed before the rule that makes a write ask. Returns false if
     * there were none.
     */
    boolean save() throws IOException {
        boolean changed = !Arrays.equals(before.bytes(), settings.bytes());
        if (changed) {
            // An allow rule is recorded before it is written, so that a kill can't leave one that we would never take
            // back.
            Set<String> mayBeThere = addedAllowRules(file, record);
            mayBeThere.addAll(addedAllow);
            record.putWords(ADDED_ALLOW, file, mayBeThere);
            record.createParents(file);
            UserFiles.write(file, settings.bytes());
        }
        record.putWords(ADDED_ALLOW, file, addedAllow);
        record.putWords(ADDED_ASK, file, addedAsk);
        record.putWords(LIFTED_ASK, file, liftedAsk);
        record.putWords(CREATED, file, created);
        return changed;
    }

    private boolean add(String list, String rule) throws IOException {
        if (!Files.exists(file)) {
            created.add(THE_FILE);
        }
        if (settings.get(PERMISSIONS).isMissingNode()) {
            created.add(PERMISSIONS);
        }
        if (settings.get(PERMISSIONS, list).isMissingNode()) {
            created.add(list);
        }
        return replace(settings.edit(text -> text.withItem(TextNode.valueOf(rule), PERMISSIONS, list)));
    }

    private boolean remove(String list, String rule) throws IOException {
        TextNode item = TextNode.valueOf(rule);
        return settings.get(PERMISSIONS, list).valueStream().anyMatch(item::equals)
                && replace(settings.edit(text -> text.withoutItem(item, PERMISSIONS, list)));
    }

    private boolean replace(JsonFile edited) {
        boolean differs = !Arrays.equals(settings.bytes(), edited.bytes());
        settings = edited;
        return differs;
    }
}
