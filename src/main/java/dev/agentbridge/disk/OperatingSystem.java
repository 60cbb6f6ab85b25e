package dev.agentbridge.disk;

import java.io.File;

/** Which system this is. */
public final class OperatingSystem {
    public static final boolean WINDOWS = File.separatorChar == '\\';
    public static final boolean MAC = System.getProperty("os.name").startsWith("Mac");

    private OperatingSystem() {}
}
