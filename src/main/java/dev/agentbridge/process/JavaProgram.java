package dev.agentbridge.process;

import dev.agentbridge.disk.OperatingSystem;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.List;

/** Starts one of our own classes in a new JVM. */
public final class JavaProgram {
    /** On Windows, the file of arguments for {@code java.exe} that ends by naming the installed jar. */
    public static final String ARGUMENT_FILE = "java-arguments.txt";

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

    public static String java() {
        return Path.of(System.getProperty("java.home"), "bin", OperatingSystem.WINDOWS ? "java.exe" : "java")
                .toString();
    }

    /**
     * This JVM's arguments as they were given. {@code java.exe} replaces each letter outside the system's code page, and
     * takes {@code *} and {@code ?} for file patterns.
     */
    public static String[] exactArguments(String[] received) {
        if (!OperatingSystem.WINDOWS || received.length == 0) {
            return received;
        }
        try {
            List<String> words = Win32.ownWords();
            for (int i = 1; i < words.size(); i++) {
                if (words.get(i - 1).equals("-jar")
                        || (words.get(i).startsWith("@") && words.get(i).endsWith(ARGUMENT_FILE))) {
                    return words.subList(i + 1, words.size()).toArray(String[]::new);
                }
            }
        } catch (LinkageError e) {
            // Starting a program will warn of this.
        }
        return received;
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
