package dev.agentbridge.agents;

import dev.agentbridge.agents.host.Host;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Everything that is specific to one vendor. The tools, the commands, the launcher and the installer are built from a
 * list of these.
 *
 * @param agent makes the agent that we start; null for a vendor that only starts us
 * @param host the program that starts us; null for a vendor that we only start
 */
public record Vendor(
        Descriptor descriptor,
        @Nullable Function<VendorCli, Agent> agent,
        @Nullable Host host) {}
