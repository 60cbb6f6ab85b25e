package dev.agentbridge.config;

/**
 * The environment variables of the {@code acp} command. They apply to every agent, but keep the names that they were
 * released with.
 */
public final class AcpVariables {
    public static final String MODEL = "AGENT_LOCAL_MODEL";
    public static final String MODELS = "AGENT_LOCAL_MODELS";
    public static final String FORCE = "AGENT_LOCAL_FORCE";
    public static final String TIMEOUT_SECONDS = "AGENT_LOCAL_BRIDGE_TIMEOUT_SECONDS";
    public static final String STATE_DIR = "AGENT_LOCAL_BRIDGE_STATE_DIR";
    public static final String TEMP_DIR = "AGENT_LOCAL_BRIDGE_TEMP_DIR";
    public static final String LOG_LEVEL = "AGENT_LOCAL_BRIDGE_LOG_LEVEL";

    private AcpVariables() {}
}
