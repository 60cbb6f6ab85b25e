package dev.agentbridge.soak;

import dev.agentbridge.testing.Jsons;
import dev.agentbridge.testing.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A person at a terminal, who has a job hold its result and then lands it by hand while the servers go on writing. */
record Landings(Sandbox sandbox, Tally tally) {
    enum Way {
        MARKERS,
        OPEN,
        BRANCH,
        PARTS,
        FORCE
    }

    void make(int number, Way way) throws IOException {
        String folder = "held-" + number;
        boolean fails = way == Way.FORCE;
        Sandbox.Finished ask = sandbox.runJar(
                "ask", "cursor", "soak:" + number + ":HELD:", "--write", "--hold", "--json", "--verify=" + !fails);
        String id = Jsons.parse(ask.stdout()).path("jobId").asText();
        String expected = number + "\n" + number + "\n";
        switch (way) {
            case MARKERS -> {
                sandbox.write(folder + "/a", "user\n");
                run(1, "apply", id);
                run(0, "apply", id, "--markers");
                expected = "<<<<<<< workspace\nuser\n=======\n" + number + "\n>>>>>>> job " + id + "\n" + number + "\n";
            }
            case OPEN -> {
                Files.writeString(Path.of(run(0, "open", id).strip(), folder, "b"), "edited\n");
                run(0, "apply", id);
                expected = number + "\nedited\n";
            }
            case BRANCH -> run(0, "apply", id, "--branch", folder);
            case PARTS -> {
                run(0, "apply", id, folder + "/a");
                run(0, "apply", id);
            }
            case FORCE -> {
                run(1, "apply", id);
                run(0, "apply", id, "--force");
            }
        }
        String found = way == Way.BRANCH
                ? sandbox.git("show", folder + ":" + folder + "/a", folder + ":" + folder + "/b")
                : read(folder + "/a") + read(folder + "/b");
        if (!found.strip().equals(expected.strip())) {
            tally.fault("landing: job " + id + ", landed by " + way + ", left " + found);
        }
        tally.landedByHand(id, way);
    }

    private String read(String name) throws IOException {
        Path file = sandbox.workspace().resolve(name);
        return Files.exists(file) ? Files.readString(file) : "";
    }

    private String run(int exitCode, String... arguments) {
        Sandbox.Finished command = sandbox.runJar(arguments);
        if (command.exitCode() != exitCode) {
            tally.fault("landing: " + List.of(arguments) + " ended with " + command);
        }
        return command.stdout();
    }
}
