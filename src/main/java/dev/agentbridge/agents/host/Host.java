package dev.agentbridge.agents.host;

import dev.agentbridge.config.Environment;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** A vendor's program that starts us as an MCP server. */
public interface Host {
    /** Registers the launcher for this user, and places the texts that make the host delegate. */
    void connect(HostSetup setup, Consumer<Finding> report) throws IOException;

    /** Takes back what {@link #connect} did. It is called also when the host is no longer there. */
    void disconnect(HostSetup setup, Consumer<Finding> report) throws IOException;

    /** For the doctor, so it changes nothing. {@code repository} is the one around the working directory. */
    List<Finding> check(HostSetup setup, Optional<Path> repository);

    default boolean isPresent(HostSetup setup) {
        return setup.cli().isPresent();
    }

    /** For a host that needs files in each repository. */
    default void setUpRepository(HostSetup setup, Path root, Consumer<Finding> report) throws IOException {}

    /** The last step before the program goes, once every host is disconnected. {@code purge} takes all state too. */
    default void finishUninstall(HostSetup setup, boolean purge, Consumer<Finding> report) throws IOException {}

    /** Brings up to date what is left of {@link #setUpRepository} there, and puts back nothing that was deleted. */
    default void refreshRepository(HostSetup setup, Path root, Consumer<Finding> report) throws IOException {}

    /** Grants the permissions that {@link #openStep} would ask for. Empty for a host that needs none. */
    default Optional<Finding> allow(HostSetup setup) {
        return Optional.empty();
    }

    /** What the user has yet to do after an install. */
    default Optional<String> openStep(HostSetup setup) {
        return Optional.empty();
    }

    /** For each login folder that we have been installed into, oldest first, the variables that select it. */
    default List<Environment> installedLogins(HostSetup setup) {
        return List.of();
    }

    /** Of the vendor's MCP client of this name. Empty when nothing is known of it. */
    default Optional<ClientLimits> clientLimits(String client) {
        return Optional.empty();
    }

    /** Empty when its conversations can't be handed off. */
    default Optional<ConversationFiles> conversations() {
        return Optional.empty();
    }

    /** For a host that has a plugin of ours: places and registers it, or takes it out when it isn't wanted. */
    default void setUpPlugin(HostSetup setup, boolean wanted, Consumer<Finding> report) throws IOException {}
}
