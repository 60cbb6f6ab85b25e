package dev.agentbridge.core.admit;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentbridge.agents.project.Project;
import dev.agentbridge.model.Attachment;
import dev.agentbridge.text.Excerpts;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Offers a project's files to an agent within a bound. A file is attached whole or only named, since half of a rule may
 * say the opposite of all of it. Nothing is said about a withheld file, apart from the notice that it is withheld.
 */
final class FileOffer {
    private static final int MOST_ATTACHED_BYTES = 32_000;
    private static final int MOST_LISTED_BYTES = 8_000;
    private static final int REMARK_CHARS = 250;
    private static final int NOTE_CHARS = 1000;

    private final Project project;
    private final Disclosure disclosure;
    private final List<Attachment.Text> attached = new ArrayList<>();
    private final StringBuilder list = new StringBuilder();
    private final List<String> omitted = new ArrayList<>();
    private int attachedBytes;
    private int listedBytes;
    private int unlisted;

    FileOffer(Project project, Disclosure disclosure) {
        this.project = project;
        this.disclosure = disclosure;
    }

    /** Attaches the text, or tells the agent to read the file if there is no room for it. */
    void attach(Path file, String text, String purpose) {
        int bytes = (project.nameOf(file) + text).getBytes(UTF_8).length;
        if (attachedBytes + bytes > MOST_ATTACHED_BYTES) {
            nameInstead(file, purpose + ". It is too long to attach, so read it first", "too long, so it was named");
        } else if (name(file, purpose + ", attached")) {
            attachedBytes += bytes;
            attached.add(new Attachment.Text(project.nameOf(file), text, file));
        }
    }

    /** Lists a file that would otherwise be attached, and gives the receipt the reason. */
    void nameInstead(Path file, String remark, String reason) {
        if (name(file, remark)) {
            omit(project.nameOf(file), reason);
        }
    }

    /** Has the receipt say that something isn't attached. */
    void omit(String name, String reason) {
        omitted.add(name + " (" + reason + ")");
    }

    /** Lists the file with a remark, and returns false if it is withheld or the list is full. */
    boolean name(Path file, String remark) {
        if (disclosure.withholds(file)) {
            return false;
        }
        String line =
                "\n- " + Excerpts.oneLine(project.nameOf(file), 1000) + ": " + Excerpts.oneLine(remark, REMARK_CHARS);
        int bytes = line.getBytes(UTF_8).length;
        if (listedBytes + bytes > MOST_LISTED_BYTES) {
            unlisted++;
            return false;
        }
        listedBytes += bytes;
        list.append(line);
        return true;
    }

    /** Returns the list under this introduction, with the attached files. */
    ProjectGuidance.Part under(String introduction) {
        if (unlisted > 0) {
            omit(Excerpts.count(unlisted, "more file"), "too many to list");
        }
        List<String> notes = omitted.isEmpty()
                ? List.of()
                : List.of("Not attached from the project's instructions and skills: "
                        + Excerpts.oneLine(String.join(", ", omitted), NOTE_CHARS) + ".");
        if (list.isEmpty()) {
            return new ProjectGuidance.Part("", List.of(), notes);
        }
        String cut = unlisted == 0 ? "" : "\n(This list is cut, and lacks " + Excerpts.count(unlisted, "file") + ".)";
        return new ProjectGuidance.Part("\n\n" + introduction + list + cut, attached, notes);
    }
}
