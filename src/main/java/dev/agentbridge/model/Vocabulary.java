package dev.agentbridge.model;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Puts the core's messages into the words of the place where a person reads them. */
public enum Vocabulary {
    /** For a caller of the MCP tools, for whom the messages are written. */
    TOOLS,
    /** For a terminal, where the person types flags. */
    FLAGS,
    /** For the plugin, whose slash commands have only {@code --write} and {@code --background}. */
    SLASH_COMMANDS,
    /** For an editor's chat, a hook's reply or the proxy, where the person can pass no options. */
    CHAT;

    /** Finds the words with which a message begins to quote an agent or its CLI. The quotation runs to its end. */
    private static final Pattern BEFORE_A_QUOTATION =
            Pattern.compile(" said:\\s|^[a-z]+ failed: |check what it assumed: |Its answer so far:");

    /** Finds the program's name in a suggested command that {@code /bridge} has too. */
    private static final String BEFORE_A_SLASH_COMMAND =
            "(?<=`)agent-bridge(?= (status|jobs|queue|cancel|undo|redo|open|apply|discard)\\b)";

    /** Rewords our own part of a message, and leaves what it quotes from an agent as it is. */
    public String of(String message) {
        Matcher quotation = BEFORE_A_QUOTATION.matcher(message);
        int end = quotation.find() ? quotation.start() : message.length();
        String ours = message.substring(0, end);
        for (Advice advice : Advice.values()) {
            ours = ours.replace(advice.toString(), wordsFor(advice));
        }
        return (this == SLASH_COMMANDS ? ours.replaceAll(BEFORE_A_SLASH_COMMAND, "/bridge") : ours)
                + message.substring(end);
    }

    /** Rewords the job's error and notes. The agent's answer stays as it is. */
    public Outcome of(Outcome job) {
        Ending ending = job.ending();
        String error = ending.error();
        if (error == null && ending.notes().isEmpty()) {
            return job;
        }
        return job.withEnding(ending.with()
                .error(error == null ? null : of(error))
                .notes(ending.notes().stream().map(note -> of(note)).toList())
                .build());
    }

    private String wordsFor(Advice advice) {
        return switch (this) {
            case TOOLS -> advice.toString();
            case FLAGS -> withFlags(advice);
            case SLASH_COMMANDS -> withSlashCommands(advice);
            case CHAT -> inChat(advice);
        };
    }

    private static String withFlags(Advice advice) {
        return switch (advice) {
            case USE_PROJECT_FOLDER -> "Run this in the project's folder.";
            case NAME_EXISTING_FOLDER -> "Give the path of the project's folder.";
            case USE_ALLOWED_ROOT -> "Work in a folder under one of them.";
            case USE_NARROWER_FOLDER -> "also work in a folder that doesn't hold it";
            case USE_REPOSITORY -> "Run this in one.";
            case NAME_FILES_WITHOUT_DIFF -> "name the files in a task for `agent-bridge ask`";
            case GIVE_RANGE_AS_DIFF -> "";
            case READ_OR_ASK_USER -> "Only a task without --write can run, unless you";
            case WRITE_FOR_EDITS -> "If you want edits, pass --write.";
            case WRITE_FOR_SKILLS -> "so pass --write";
            case ADD_CHECK_OR_COPY ->
                "--retries sends a failed check or a conflict back to the agent, so it needs --verify or --isolate.";
            case REPEAT_CHECK -> "Pass --verify again.";
            case LEAVE_OUT_CHECK -> "leave out --verify";
            case LEAVE_OUT_WEB -> "Leave out --web,";
            case WRITE_IN_PLACE -> "ask with --no-isolate and without --hold";
            case START_NEW_SESSION -> "Leave out --session to start a new session.";
            case RETELL_IN_TASK -> "out --session and put what the agent must know in the task";
            case LEAVE_OUT_FOLDER_OR_SESSION -> "Leave out --cwd, or leave out --session to start afresh.";
            case LEAVE_OUT_FOLDER_OR_JOB -> "Leave out --cwd, or leave out --continue-from to start afresh.";
            case ABOUT_JOB_TO_CONTINUE -> "--continue-from: ";
            case CONTINUE_ON_OTHER_AGENT -> "Use --continue-from to move work between agents.";
            case READ_STEPS -> "Read that with `agent-bridge jobs ID --steps`.";
            case USER_MUST_ACT -> "needs you to do something before it can work.";
            case USER_CAN_ADD_SETTING -> "or add";
            case USER_CAN_REWRITE_RULE -> "or write";
            case ONCE_USER_TRUSTS -> "hooks run only once you trust it";
            case USER_CAN_TRUST -> "To trust this one, add";
            case USER_CAN_ALLOW_PAYING -> "To allow paid usage, set";
            case USER_CAN_WAIVE_UNDO -> "To write without an undo, pass --no-undo, or set";
        };
    }

    /** Where a slash command lacks the flag, this names the setting that does the same, or another way. */
    private static String withSlashCommands(Advice advice) {
        return switch (advice) {
            case USE_PROJECT_FOLDER -> "Start a conversation in the project's folder, and ask there.";
            case WRITE_IN_PLACE -> "set \"isolate\": false in ~/.agent-bridge/config.json";
            case START_NEW_SESSION -> "Ask again to start a new one.";
            case USER_CAN_WAIVE_UNDO -> "To write without an undo, set";
            default -> withFlags(advice);
        };
    }

    private static String inChat(Advice advice) {
        return switch (advice) {
            case READ_OR_ASK_USER -> "Only a read-only task can run, unless you";
            case WRITE_FOR_EDITS -> "If you want edits, choose a mode that allows them.";
            case WRITE_FOR_SKILLS -> "so choose a mode that edits without asking";
            default -> withSlashCommands(advice);
        };
    }
}
