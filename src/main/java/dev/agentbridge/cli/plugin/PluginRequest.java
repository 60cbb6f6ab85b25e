package dev.agentbridge.cli.plugin;

import dev.agentbridge.cli.terminal.WrongUsage;
import dev.agentbridge.core.handoff.ApprovedPlan;
import dev.agentbridge.core.handoff.FailedTurn;
import dev.agentbridge.core.handoff.HandOff;
import dev.agentbridge.core.handoff.LiveConversation;
import dev.agentbridge.core.handoff.Subagent;
import dev.agentbridge.core.handoff.UserConversation;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.Target;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a host's plugin sends on stdin.
 *
 * @param file the file in which the host saves the conversation
 * @param lastRow the id of the conversation's newest row, which the file may not hold yet
 * @param planning true if the host is in its plan mode, or null if the plugin doesn't know
 * @param cause why the host should not go on, as far as the plugin knows
 * @param prompted true if a person began the turn
 * @param mayWait true if the host has a window, in which the user can see a wait and cancel it
 * @param resetsAt when the cap that is used up resets, if there is one
 * @param title the name of the plan to wait for
 * @param answeredAt when the host's model last answered
 * @param agent the agent that the user has agreed to hand off to, if any
 * @param write true if the user has agreed to let that agent write
 * @param mayAsk true if the user can be asked who takes a plan or a subagent
 * @param plan the plan that the user has just approved
 * @param remark what they wrote with that approval
 * @param job the id of the build to review, or of the job that the user has just stopped
 */
public record PluginRequest(
        String host,
        String conversation,
        Path directory,
        Path file,
        String lastRow,
        @Nullable Boolean planning,
        FailedTurn.@Nullable Cause cause,
        boolean prompted,
        boolean mayWait,
        @Nullable Instant resetsAt,
        @Nullable String title,
        @Nullable Instant answeredAt,
        @Nullable String agent,
        boolean write,
        @Nullable String task,
        boolean background,
        boolean mayAsk,
        @Nullable String plan,
        @Nullable String remark,
        @Nullable Subagent subagent,
        @Nullable String job) {
    Path realDirectory() {
        return Folders.real(directory);
    }

    LiveConversation live() {
        return new LiveConversation(host, conversation, realDirectory(), file, lastRow, planning);
    }

    FailedTurn asFailedTurn() {
        FailedTurn.ChosenTaker agreed =
                agent == null ? null : new FailedTurn.ChosenTaker(Target.parse(agent), access());
        return new FailedTurn(
                live(),
                Objects.requireNonNullElse(cause, FailedTurn.Cause.UNKNOWN),
                prompted,
                resetsAt,
                answeredAt,
                agreed);
    }

    HandOff asHandOff(UserConversation read) {
        return new HandOff(
                read, Target.parse(Objects.toString(agent, "")), access(), Objects.toString(task, ""), false);
    }

    @Nullable
    Target target() {
        return agent == null ? null : Target.parse(agent);
    }

    ApprovedPlan approvedPlan() {
        return new ApprovedPlan(Objects.toString(plan, ""), Objects.toString(remark, ""));
    }

    String requireJob() {
        if (job == null) {
            throw new WrongUsage("This operation needs job.");
        }
        return job;
    }

    Subagent requireSubagent() {
        if (subagent == null) {
            throw new WrongUsage("This operation needs subagent.");
        }
        return subagent;
    }

    private Access access() {
        return write ? Access.FULL : Access.READ;
    }
}
