package dev.agentbridge.disk;

import java.io.File;

/** Tells which operating system this JVM runs on. */
public final class OperatingSystem {
    public static final boolean WINDOWS = File.separatorChar == '\\';
    public static final boolean MAC = System.getProperty("os.name").startsWith("Mac");

    private OperatingSystem() {}
}
