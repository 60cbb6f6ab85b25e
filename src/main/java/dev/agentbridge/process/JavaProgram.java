package dev.agentbridge.process;

import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.List;

/** Starts one of our own classes in a new JVM. */
public final class JavaProgram {
    private JavaProgram() {}

    /** The command line that runs this main class on the present JDK, tuned for a short life. */
    public static List<String> arguments(Class<?> mainClass) {
        return arguments(mainClass.getName());
    }

    public static List<String> arguments(String mainClass) {
        return List.of(
                java(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-XX:-UsePerfData",
                "-Xmx64m",
                // Both sides must read the same process table.
                "-D" + Platform.MAC_PROPERTY + "=" + Platform.IMITATES_MAC,
                "-cp",
                ownJar().toString(),
                mainClass);
    }

    static String java() {
        return Path.of(System.getProperty("java.home"), "bin", Platform.WINDOWS ? "java.exe" : "java")
                .toString();
    }

    /** Or the directory that our classes were loaded from. */
    public static Path ownJar() {
        try {
            return Path.of(JavaProgram.class
                    .getProtectionDomain()
                    .getCodeSource()
                    .getLocation()
                    .toURI());
        } catch (URISyntaxException e) {
            throw new IllegalStateException("The class path holds a location that is no file", e);
        }
    }
}
