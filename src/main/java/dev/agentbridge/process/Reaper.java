package dev.agentbridge.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStreamReader;

/**
 * The program that ends the runs of a server that has died. Each line of its stdin lists the runs that were under way
 * at one moment, and only the last line counts. It uses nothing but the JDK, so that it starts quickly.
 */
final class Reaper {
    private Reaper() {}

    public static void main(String[] arguments) throws IOException {
        String last = "";
        try (BufferedReader in =
                new BufferedReader(new InputStreamReader(new FileInputStream(FileDescriptor.in), UTF_8))) {
            for (String line = in.readLine(); line != null; line = in.readLine()) {
                last = line;
            }
        }
        ProcessTable table = ProcessTable.detect();
        for (String word : last.split(" ", -1)) {
            if (!word.isEmpty()) {
                new Thread(() -> end(table, Root.decode(word))).start();
            }
        }
    }

    private static void end(ProcessTable table, Root root) {
        FileMark.clear(root);
        new ProcessTree(table, root).end(() -> ProcessTree.SHORT_GRACE);
    }
}
