package dev.agentbridge.install;

import dev.agentbridge.model.Target;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the user asked of one install.
 *
 * @param allow true to add the suggested permission rules
 * @param plans the list that the user has just chosen, or null if they chose nothing. It is empty if they said no to
 *     every agent
 */
public record InstallChoices(
        boolean withPlugins, boolean allow, @Nullable List<Target> plans) {}
