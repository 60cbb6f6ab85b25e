package dev.agentbridge.model;

import io.soabase.recordbuilder.core.RecordBuilder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One immutable request, from any door.
 *
 * @param tool the name that the log gives the call: an MCP tool, {@code acp} or {@code proxy}
 * @param directory what the task is about; the core fills it in when the caller left it open
 * @param sessionId the vendor's id of a conversation to continue
 * @param files paths under the directory, which the core turns into attachments
 * @param verify a shell command that checks a successful write
 * @param retries how often a failed check goes back to the agent
 * @param title what lists show in place of the task, which may be mostly context
 * @param continueFrom the id of a job whose unfinished work this one takes over
 * @param follows the id of an isolated job that this one goes on from, in the same copy and with any result that it holds
 * @param relocation set for an attempt in a private copy
 * @param host the vendor whose program asks, when the door knows it
 * @param context what the agent reads before the task, once {@code Disclosure} has passed it
 * @param sources other folders from which the task's text came, whose rules also bind whoever continues the job
 */
@RecordBuilder
public record Brief(
        String tool,
        String agent,
        String task,
        Access access,
        @Nullable String model,
        @Nullable Path directory,
        Duration timeout,
        @Nullable String sessionId,
        List<String> files,
        List<Attachment> attachments,
        @Nullable String verify,
        int retries,
        @Nullable String title,
        Role role,
        @Nullable String continueFrom,
        Isolation isolation,
        @Nullable String follows,
        @Nullable Relocation relocation,
        @Nullable String host,
        List<Gathered> context,
        List<Path> sources,
        AgentOptions options)
        implements BriefBuilder.With {

    public static final Duration DEFAULT_TIMEOUT = Duration.ofMinutes(10);

    public static final int MAX_TIMEOUT_SECONDS = 3600;
    public static final int MAX_RETRIES = 3;

    /** The names are stored. */
    public enum Role {
        CALL,
        /** A second opinion, which gathers its reviewers' answers. */
        REVIEW,
        REVIEWER
    }

    /** Starts a read-only brief with every default. */
    public static BriefBuilder builder(String tool, String agent, String task) {
        return BriefBuilder.builder()
                .tool(tool)
                .agent(agent)
                .task(task)
                .access(Access.READ)
                .role(Role.CALL)
                .isolation(Isolation.NONE)
                .timeout(DEFAULT_TIMEOUT)
                .files(List.of())
                .attachments(List.of())
                .context(List.of())
                .sources(List.of())
                .options(AgentOptions.DEFAULTS);
    }

    /** The directory of a brief that the core has admitted. Its rules, its sessions and the log go by this. */
    public Path origin() {
        return Objects.requireNonNull(directory, "the brief has not been admitted");
    }

    public Target target() {
        return new Target(agent, model);
    }

    /** The variables for its agent or its check. */
    public Map<String, String> located(Map<String, String> variables) {
        return relocation == null ? variables : relocation.inCopy(variables);
    }
}
