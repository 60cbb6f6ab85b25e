package dev.agentbridge.model;

/**
 * A piece of a message that names an argument, or speaks of the user as someone else, and so depends on who reads it.
 *
 * <p>A message holds the words that suit a caller of the MCP tools, and a job stores it like that. A door that a person
 * reads replaces them with its own {@link Vocabulary} as it shows the message, so a job reads well at every door,
 * whichever one started it. For that reason each text must be unlikely to occur in a path or a name.
 */
public enum Advice {
    USE_PROJECT_FOLDER("Pass the project's folder as cwd."),
    NAME_EXISTING_FOLDER("Give the path of the project's folder as cwd."),
    USE_ALLOWED_ROOT("Pass a cwd under one of them."),
    USE_NARROWER_FOLDER("also pass a cwd that doesn't hold it"),
    USE_REPOSITORY("Set cwd to one, or leave diff out."),
    NAME_FILES_WITHOUT_DIFF("leave diff out and name the files in the question"),
    GIVE_RANGE_AS_DIFF(", or give that range as the diff"),
    READ_OR_ASK_USER("Use plan mode, or ask the user to"),
    WRITE_FOR_EDITS("Use write mode if you want edits."),
    WRITE_FOR_SKILLS("so use write mode"),
    ADD_CHECK_OR_COPY(
            "retries sends a failed check or a conflict back to the agent, so it needs a write with verify or isolate."),
    REPEAT_CHECK("Pass verify again."),
    LEAVE_OUT_CHECK("leave verify out"),
    LEAVE_OUT_WEB("Leave out web,"),
    WRITE_IN_PLACE("turn isolate off"),
    START_NEW_SESSION("Leave out session_id to start a new session."),
    RETELL_IN_TASK("out session_id and put what the agent must know in the task"),
    LEAVE_OUT_FOLDER_OR_SESSION("Leave out cwd, or leave out session_id to start afresh."),
    LEAVE_OUT_FOLDER_OR_JOB("Leave out cwd, or leave out continue_from to start afresh."),
    ABOUT_JOB_TO_CONTINUE("continue_from: "),
    CONTINUE_ON_OTHER_AGENT("Use continue_from to move work between agents."),
    READ_STEPS("Read that with job_result, view steps, or `agent-bridge jobs ID --steps`."),
    USER_MUST_ACT("needs the user to act, so tell them and don't retry."),
    USER_CAN_ADD_SETTING("or have the user add"),
    USER_CAN_REWRITE_RULE("or have the user write"),
    ONCE_USER_TRUSTS("hooks run only once the user trusts it"),
    USER_CAN_TRUST("To trust this one, the user can add"),
    USER_CAN_ALLOW_PAYING("To allow paid usage, the user can set"),
    USER_CAN_WAIVE_UNDO("To write without an undo, the user can pass --no-undo, or set");

    private final String forTools;

    Advice(String forTools) {
        this.forTools = forTools;
    }

    /** Returns the words that go into a message. */
    @Override
    public String toString() {
        return forTools;
    }
}
