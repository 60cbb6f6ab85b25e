package dev.agentbridge.agents.claude;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.agents.WriteBounds;
import dev.agentbridge.disk.Folders;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds the settings of Claude's sandbox that would let a confined write change the user's files. */
final class SandboxLoopholes {
    /** The settings with which a command runs outside the sandbox, or has another program act for it. */
    private static final List<String> WAYS_OUT =
            List.of("/excludedCommands", "/filesystem/disabled", "/allowAppleEvents");

    private SandboxLoopholes() {}

    /** Takes each way out of the sandbox from a run's settings, and returns the names of those that were set. */
    static List<String> removeFrom(ObjectNode sandbox) {
        List<String> removed = new ArrayList<>();
        for (String pointer : WAYS_OUT) {
            int last = pointer.lastIndexOf('/');
            if (isSet(sandbox.at(pointer)) && sandbox.at(pointer.substring(0, last)) instanceof ObjectNode parent) {
                parent.remove(pointer.substring(last + 1));
                removed.add(settingName(pointer));
            }
        }
        return removed;
    }

    /** Returns a sentence on the first loophole in a company's file. The CLI reads that file itself, so we can't close it. */
    static Optional<String> ofCompany(SettingsSource company, WriteBounds within, Path directory, Path home) {
        JsonNode own = company.json().path("sandbox");
        // An entry for a place in the workspace is harmless, since an isolated write is denied all of that.
        boolean opensTooMuch = SandboxPaths.listed(SandboxPaths.ALLOW_WRITE, company, directory, home)
                .map(place -> Folders.real(place.start()))
                .anyMatch(start -> !within.isInProject(start) && !within.mayOpen(start));
        return Stream.of(
                        Stream.of("/enabled").filter(pointer -> !own.at(pointer).asBoolean(true)),
                        WAYS_OUT.stream().filter(pointer -> isSet(own.at(pointer))),
                        Stream.of(SandboxPaths.ALLOW_WRITE).filter(list -> opensTooMuch))
                .flatMap(pointers -> pointers)
                .findFirst()
                .map(pointer -> settingName(pointer) + " in " + company.file().path()
                        + " would let commands change your files, and only your administrator can change it.");
    }

    private static boolean isSet(JsonNode value) {
        return value.booleanValue() || !value.isEmpty();
    }

    private static String settingName(String pointer) {
        return "sandbox" + pointer.replace('/', '.');
    }
}
