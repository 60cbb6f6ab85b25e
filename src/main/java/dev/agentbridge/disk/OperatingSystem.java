package dev.agentbridge.disk;

import java.io.File;

/** The one difference between systems that every layer meets. */
public final class OperatingSystem {
    public static final boolean WINDOWS = File.separatorChar == '\\';

    private OperatingSystem() {}
}
