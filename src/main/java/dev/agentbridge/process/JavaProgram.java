package dev.agentbridge.process;

import dev.agentbridge.disk.OperatingSystem;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.List;

/** Starts one of our own classes in a new JVM. */
public final class JavaProgram {
    /**
     * The name of the file that holds the arguments for {@code java.exe} on Windows. The last of them names the
     * installed jar.
     */
    public static final String ARGUMENT_FILE = "java-arguments.txt";

    private JavaProgram() {}

    /**
     * Returns the command line that runs this main class on the current JDK, with flags that suit a short-lived
     * program.
     */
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
                // The new JVM must read the same kind of process table as this one.
                "-D" + Platform.MAC_PROPERTY + "=" + Platform.IMITATES_MAC,
                "-cp",
                ownJar().toString(),
                mainClass);
    }

    /** Returns the folder of the Java that is running now. */
    public static Path home() {
        return Path.of(System.getProperty("java.home"));
    }

    public static String java() {
        return java(home());
    }

    public static String java(Path home) {
        return home.resolve("bin")
                .resolve(OperatingSystem.WINDOWS ? "java.exe" : "java")
                .toString();
    }

    /**
     * Returns this program's arguments exactly as they were given. On Windows, {@code main} may receive something else:
     * {@code java.exe} replaces each letter outside the system's code page, and expands {@code *} and {@code ?} as file
     * patterns.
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
            // JNA did not load. JobObjectTable warns about that when the first program is started.
        }
        return received;
    }

    /** Returns our jar, or the directory that our classes were loaded from if they are not in a jar. */
    public static Path ownJar() {
        try {
            return Path.of(JavaProgram.class
                    .getProtectionDomain()
                    .getCodeSource()
                    .getLocation()
                    .toURI());
        } catch (URISyntaxException e) {
            throw new IllegalStateException("The class path holds a location that is not a file", e);
        }
    }
}
