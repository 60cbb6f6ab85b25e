package dev.agentbridge.cli.jobs;

import dev.agentbridge.agents.AnswerSchema;
import dev.agentbridge.agents.Vendors;
import dev.agentbridge.cli.terminal.Invocation;
import dev.agentbridge.cli.terminal.WrongUsage;
import dev.agentbridge.config.Environment;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.AgentOptions;
import dev.agentbridge.model.JobRequest;
import dev.agentbridge.model.JobRequestBuilder;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Target;
import dev.agentbridge.text.Excerpts;
import dev.agentbridge.text.Unicode;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that {@code ask} and {@code queue add} share, each for an argument of the {@code ask_*} tools. */
final class AskOptions {

    private static final int MAX_SCHEMA_FILE_BYTES = 1 << 20;

    @Option(names = "--write", description = "Let the agent edit files and run commands. Default: read-only.")
    private boolean write;

    @Option(
            names = "--title",
            paramLabel = "TEXT",
            description = "What lists of jobs call this one. Default: the task's first line that says what is wanted.")
    private @Nullable String title;

    @Option(
            names = "--model",
            paramLabel = "ID",
            description = "The model to use. Default: your default_model setting, or the CLI's own default.")
    private @Nullable String model;

    @Option(names = "--cwd", paramLabel = "DIR", description = "Where the agent works. Default: the current directory.")
    private @Nullable String directory;

    @Option(
            names = {"--session", "--session-id"},
            paramLabel = "ID",
            description = "Continue the session with this id, which an earlier receipt gives.")
    private @Nullable String sessionId;

    @Option(names = "--file", paramLabel = "PATH", description = "Attach a text file or image under DIR. Repeatable.")
    private List<String> files = new ArrayList<>();

    @Option(
            names = "--verify",
            paramLabel = "COMMAND",
            description = "With --write, a shell command that checks the work.")
    private @Nullable String verify;

    @Option(
            names = "--retries",
            paramLabel = "N",
            description = "Send a failed check or a conflict back to the agent, up to 3 times.")
    private int retries;

    @Option(
            names = "--continue-from",
            paramLabel = "JOB",
            description =
                    "Take over an unfinished job with its task and its changes so far, or act on a review's findings.")
    private @Nullable String continueFrom;

    @Option(
            names = "--effort",
            paramLabel = "LEVEL",
            description = "Some agents only: the reasoning effort (low, medium, high, xhigh or max).")
    private @Nullable String effort;

    @Option(
            names = "--max-budget-usd",
            paramLabel = "USD",
            description = "Some agents only: stop after spending this much at list price.")
    private @Nullable BigDecimal maxBudgetUsd;

    @Option(
            names = "--schema",
            paramLabel = "JSON|FILE",
            description = "Some agents only: answer with JSON that fits this JSON Schema.")
    private @Nullable String schema;

    @Option(names = "--web", description = "Some agents only: allow web search and fetch.")
    private boolean web;

    /** Returns the time limit that the user gave, if any. One above {@code longest} is wrong usage. */
    static Optional<Duration> timeout(@Nullable Long seconds, Duration longest) {
        if (seconds != null && (seconds < 1 || seconds > longest.toSeconds())) {
            throw new WrongUsage("--timeout takes 1 to " + longest.toSeconds() + " seconds.");
        }
        return Optional.ofNullable(seconds).map(Duration::ofSeconds);
    }

    void checkUsage(Target target, Vendors vendors) {
        if (model != null && target.model() != null) {
            throw new WrongUsage("Give the model after the agent's name or with --model, but not both.");
        }
        if (retries < 0 || retries > JobRequest.MAX_RETRIES) {
            throw new WrongUsage("--retries takes 0 to " + JobRequest.MAX_RETRIES + ".");
        }
        if (maxBudgetUsd != null && maxBudgetUsd.signum() <= 0) {
            throw new WrongUsage("--max-budget-usd must be above 0.");
        }
        WrongUsage.unless(
                model == null || !target.isAuto(),
                "auto takes no --model, since a model belongs to one agent. Name the agent instead.");
        requireWriteFor("--verify", verify != null);
        requireWriteFor("--retries", retries > 0);
        if (effort != null) {
            WrongUsage.unlessOneOf("--effort", effort, AgentOptions.EFFORTS);
        }
        for (AgentOptions.Choice option : agentOptions(schema).chosen()) {
            if (!target.isAuto() && !vendors.taking(option).contains(target.agent())) {
                throw new WrongUsage(
                        flagOf(option) + " is for " + Excerpts.listed(vendors.taking(option), "and") + " only.");
            }
        }
    }

    void requireWriteFor(String option, boolean given) {
        WrongUsage.unless(write || !given, option + " is for a task that changes files, so it needs --write.");
    }

    JobRequestBuilder request(Target target, String task, Invocation invocation) throws IOException {
        Environment environment = invocation.environment();
        return JobRequest.builder("ask_" + target.agent(), target.agent(), task)
                .title(title)
                .account(target.account())
                .access(write ? Access.FULL : Access.READ)
                .model(model != null ? model : target.model())
                .directory(directory == null ? null : environment.resolve(directory, environment.workingDirectory()))
                .host(invocation.host())
                .retries(retries)
                .sessionId(sessionId)
                .files(files)
                .verify(verify)
                .continueFrom(continueFrom)
                .options(agentOptions(schema == null ? null : usable(schemaText(schema, environment))));
    }

    private static String flagOf(AgentOptions.Choice option) {
        return switch (option) {
            case SCHEMA -> "--schema";
            case EFFORT -> "--effort";
            case BUDGET -> "--max-budget-usd";
            case WEB -> "--web";
            case TOOLS, FALLBACK_MODEL -> throw new IllegalArgumentException("No flag chooses " + option.label());
        };
    }

    private AgentOptions agentOptions(@Nullable String schemaText) {
        return AgentOptions.builder()
                .effort(effort)
                .maxBudgetUsd(maxBudgetUsd)
                .schema(schemaText)
                .web(web)
                .build();
    }

    private static String usable(String schemaText) {
        try {
            AnswerSchema.parse(schemaText);
            return schemaText;
        } catch (Refusal unusable) {
            throw new WrongUsage("--schema: the " + unusable.getMessage());
        }
    }

    private static String schemaText(String schema, Environment environment) throws IOException {
        if (schema.strip().startsWith("{")) {
            return schema;
        }
        Path file = environment.resolve(schema, environment.workingDirectory());
        if (!Files.isReadable(file) || Files.isDirectory(file)) {
            throw new Refusal("--schema takes a JSON object or a file that holds one, and " + file + " can't be read.");
        }
        try (InputStream in = Files.newInputStream(file)) {
            return Unicode.decode(in.readNBytes(MAX_SCHEMA_FILE_BYTES))
                    .orElseThrow(() -> new Refusal(file + " is not UTF-8 text. Save it as UTF-8."));
        }
    }
}
