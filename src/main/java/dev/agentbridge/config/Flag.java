package dev.agentbridge.config;

import java.util.List;

/**
 * A command-line flag that overrides an environment variable. If {@code label} is empty, the flag is a toggle. If
 * {@code choices} is empty, it accepts any value.
 */
public record Flag(String name, String label, String variable, String help, List<String> choices) {
    public Flag(String name, String label, String variable, String help) {
        this(name, label, variable, help, List.of());
    }

    public static Flag toggle(String name, String variable, String help) {
        return new Flag(name, "", variable, help, List.of("true", "false", "yes", "no", "on", "off", "1", "0"));
    }
}
