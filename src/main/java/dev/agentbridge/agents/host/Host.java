package dev.agentbridge.agents.host;

import dev.agentbridge.agents.VendorCli;
import dev.agentbridge.config.Environment;
import dev.agentbridge.model.Gathered;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** A vendor's program that starts us as an MCP server. */
public interface Host {
    /** Registers the launcher for this user. */
    void connect(HostSetup setup, Consumer<Finding> report) throws IOException;

    /** Undoes what {@link #connect}, {@link #placeTexts} and {@link #allow} did. It is called even if the host is no longer installed. */
    void disconnect(HostSetup setup, Consumer<Finding> report) throws IOException;

    /**
     * Checks the set-up for the doctor, and changes nothing. {@code repository} is the one around the working
     * directory.
     */
    List<Finding> check(HostSetup setup, Optional<Path> repository);

    default boolean isPresent(HostSetup setup) {
        return setup.cli().isPresent();
    }

    /** True if the host starts us when it runs on the login that this set-up's environment selects. */
    default boolean isConnected(HostSetup setup) {
        return true;
    }

    /** Places the texts that make the host delegate to the agreed agents, and removes those for any other agent. */
    default void placeTexts(HostSetup setup, Delegates delegates, Consumer<Finding> report) {}

    /** Like {@link #check}, for the texts and the permissions, which depend on the user's plans. */
    default List<Finding> checkDelegation(HostSetup setup, Delegates delegates, Optional<Path> repository) {
        return List.of();
    }

    /** Writes our files into a repository, for a host that needs them in each one. */
    default void setUpRepository(HostSetup setup, Delegates delegates, Path root, Consumer<Finding> report)
            throws IOException {}

    /**
     * Cleans up after every host is disconnected, just before agent-bridge is removed. {@code purge} is true if all of
     * our state is being deleted too.
     */
    default void finishUninstall(HostSetup setup, boolean purge, Consumer<Finding> report) throws IOException {}

    /** Updates the files that {@link #setUpRepository} wrote there, without restoring any that the user deleted. */
    default void refreshRepository(HostSetup setup, Delegates delegates, Path root, Consumer<Finding> report)
            throws IOException {}

    /** Grants the permission for the agreed agents. Returns empty if the host has nothing to grant. */
    default Optional<Finding> allow(HostSetup setup, Delegates delegates, Permission permission) {
        return Optional.empty();
    }

    /** Returns the question that asks the user for this permission, or empty if {@link #allow} would change nothing. */
    default Optional<String> questionFor(HostSetup setup, Delegates delegates, Permission permission) {
        return Optional.empty();
    }

    /** Makes the host ask before each write again, on every login that we have been installed into. */
    default void askBeforeWrites(HostSetup setup, Delegates delegates, Consumer<Finding> report) {}

    /**
     * Takes back what {@link #allow} granted for agents that are no longer agreed.
     *
     * @param justChosen true if the user has chosen their plans in this install. The same permissions then go even if we
     *     have no record of granting them
     */
    default void withdraw(HostSetup setup, Delegates delegates, boolean justChosen, Consumer<Finding> report) {}

    /** What the user has yet to do after an install. */
    default Optional<String> openStep(HostSetup setup, Delegates delegates) {
        return Optional.empty();
    }

    /** For each login folder that we have been installed into, oldest first, the variables that select it. */
    default List<Environment> installedLogins(HostSetup setup) {
        return List.of();
    }

    /** Returns the restrictions of the vendor's MCP client of this name, or empty if nothing is known about it. */
    default Optional<ClientLimits> clientLimits(String client) {
        return Optional.empty();
    }

    /** Returns the host's conversation files, or empty if its conversations can't be handed off. */
    default Optional<ConversationFiles> conversations() {
        return Optional.empty();
    }

    /**
     * Returns the instructions of one of the host's subagents, or empty unless we are sure that it only reads.
     *
     * @param source where the host found the subagent's definition, in the host's own word
     */
    default Optional<Gathered> instructionsOfReader(
            String type, String source, Path directory, Environment environment) {
        return Optional.empty();
    }

    /** Installs and registers our plugin, or removes it if it isn't wanted. Does nothing for a host without one. */
    default void setUpPlugin(HostSetup setup, boolean wanted, Consumer<Finding> report) throws IOException {}

    /** Returns how to read and answer the host's hooks, or empty if we install none that call the MCP server. */
    default Optional<HostHooks> hooks(VendorCli cli) {
        return Optional.empty();
    }
}
