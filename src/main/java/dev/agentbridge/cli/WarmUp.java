package dev.agentbridge.cli;

import dev.agentbridge.cli.jobs.AskCommand;
import dev.agentbridge.disk.SafeNames;
import dev.agentbridge.json.Json;
import dev.agentbridge.json.JsonTrees;
import dev.agentbridge.process.Daemons;
import dev.agentbridge.secret.Redaction;
import dev.agentbridge.text.Unicode;
import java.lang.reflect.Field;
import java.time.Instant;
import java.util.List;
import org.slf4j.LoggerFactory;

/**
 * Loads the classes that every job needs on another thread, while picocli reads the command line. This only saves time,
 * and has no other effect.
 */
final class WarmUp {
    private WarmUp() {}

    static void start() {
        Daemons.thread("warm-up", WarmUp::run).start();
    }

    private static void run() {
        // The JDK generates a class for each kind of annotation, which is most of what picocli waits for.
        for (Class<?> command : List.of(AskCommand.class, RootCommand.class)) {
            Object unused = command.getAnnotations();
            for (Field option : command.getDeclaredFields()) {
                unused = option.getAnnotations();
            }
        }
        LoggerFactory.getILoggerFactory();
        String name = SafeNames.of(Instant.EPOCH.toString());
        Unicode.decode(JsonTrees.bytes(Json.object().put(name, name)));
        Redaction.hideKeys(name);
    }
}
