package dev.agentbridge.model;

import io.soabase.recordbuilder.core.RecordBuilder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * All that one attempt is given. The first brief of a job is made from its {@link JobRequest}, and each later one from
 * the attempt before it.
 *
 * @param account the login that it runs on; null until the policy has chosen one
 * @param origin the user's directory that the task is about, which decides the rules even if the agent works in a copy
 * @param timeout the time that this attempt may take
 * @param sessionId the vendor's id of a conversation to continue
 * @param skills the skills and commands of the project that the agent's CLI is to load, each under its name
 * @param context what the agent is to read before the task. {@code Disclosure} cleans it and puts it into the task
 * @param isolated true if the agent is to work in a private copy
 * @param relocation the paths of that copy; null until the attempt starts in it
 * @param confined true if the write and its check must run in a sandbox, whatever the agent's own settings say
 * @param endsEverything true if even a process that the CLI keeps for its next run must end with this one
 * @param host the vendor whose program asked, whose denials apply too
 */
@RecordBuilder
public record Brief(
        String agent,
        @Nullable Account account,
        @Nullable String model,
        String task,
        Access access,
        Path origin,
        Duration timeout,
        @Nullable String sessionId,
        List<Attachment> attachments,
        List<Attachment.Text> skills,
        List<Gathered> context,
        boolean isolated,
        @Nullable Relocation relocation,
        boolean confined,
        boolean endsEverything,
        @Nullable String host,
        AgentOptions options)
        implements BriefBuilder.With {

    /** Starts a read-only brief with every default. */
    public static BriefBuilder builder(String agent, String task, Path origin) {
        return BriefBuilder.builder()
                .agent(agent)
                .task(task)
                .origin(origin)
                .access(Access.READ)
                .timeout(JobRequest.DEFAULT_TIMEOUT)
                .attachments(List.of())
                .skills(List.of())
                .context(List.of())
                .options(AgentOptions.DEFAULTS);
    }

    public Target target() {
        return new Target(agent, account == null ? null : account.name(), model);
    }

    /** Returns these variables with the workspace's paths replaced by the copy's, if the attempt works in a copy. */
    public Map<String, String> located(Map<String, String> variables) {
        return relocation == null ? variables : relocation.inCopy(variables);
    }
}
