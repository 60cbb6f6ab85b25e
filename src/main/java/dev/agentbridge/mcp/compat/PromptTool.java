package dev.agentbridge.mcp.compat;

import dev.agentbridge.config.Environment;
import dev.agentbridge.core.Bridge;
import dev.agentbridge.core.admit.Attachments;
import dev.agentbridge.mcp.tool.Arguments;
import dev.agentbridge.mcp.tool.Here;
import dev.agentbridge.mcp.tool.Tool.Call;
import dev.agentbridge.mcp.tool.Tool.Definition;
import dev.agentbridge.mcp.tool.Tool.Pending;
import dev.agentbridge.mcp.tool.Waiter;
import dev.agentbridge.model.AgentOptions;
import dev.agentbridge.model.Attachment;
import dev.agentbridge.model.JobRequest;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Session;
import dev.agentbridge.model.ToolChoice;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The {@code query}, {@code search} and {@code structured} tools. A call waits until its job ends, because this toolset
 * has no tool for fetching an answer later.
 */
final class PromptTool implements CompatTool {
    private static final Duration IMAGE_TIMEOUT = Duration.ofMinutes(2);
    private static final long MAX_TIMEOUT_MILLIS = 600_000;

    private final PromptKind kind;
    private final CompatSettings settings;
    private final Bridge bridge;
    private final Waiter waiter;

    PromptTool(PromptKind kind, Environment environment, Bridge bridge, Waiter waiter) {
        this.kind = kind;
        this.settings = new CompatSettings(environment, kind);
        this.bridge = bridge;
        this.waiter = waiter;
    }

    @Override
    public Definition definition() {
        boolean writes = settings.access().mayWrite();
        String description = kind.description + (writes ? " It may also edit files or run commands." : "");
        return new Definition(kind.tool(), description, !writes, kind.parameters());
    }

    @Override
    public boolean needsClientsDirectory(Arguments arguments) {
        return Here.dependsOnClient(arguments.word(PromptKind.DIRECTORY));
    }

    @Override
    public Pending start(Arguments arguments, Call call) {
        boolean reset = arguments.find(PromptKind.RESET).orElse(false);
        String named = arguments.word(PromptKind.SESSION);
        String session = reset ? null : named;
        Path directory = directory(arguments, session, new Here(bridge, call));
        Attachments.Loaded files = files(arguments, directory);
        JobRequest request = JobRequest.builder(kind.tool(), CompatTools.AGENT, task(arguments))
                .host(bridge.vendors().hostOf(call.client()))
                .access(settings.access())
                .model(Objects.requireNonNullElseGet(arguments.word(PromptKind.MODEL), settings::model))
                .directory(directory)
                .timeout(timeout(arguments, files.attachments()))
                .sessionId(session)
                .attachments(files.attachments())
                .options(options(arguments))
                .build();
        if (reset && named != null) {
            bridge.forgetSession(named);
        }
        CompatReply reply = new CompatReply(kind, bridge.asDisclosed(files, request));
        return waiter.submit(request, call.withPatience(Call.UNLIMITED), (job, outcome) -> reply.of(outcome));
    }

    @Override
    public Asked asked(Arguments arguments) {
        return new Asked(CompatTools.AGENT, settings.access(), arguments.length(kind.prompt()));
    }

    /**
     * Returns the directory to work in, or null to let the core choose. A call with files always gets a directory, so
     * that the rules of the place that the files come from apply to it.
     */
    private @Nullable Path directory(Arguments arguments, @Nullable String session, Here here) {
        String cwd = arguments.find(PromptKind.DIRECTORY).orElse(null);
        if (cwd == null && session != null && settings.access().mayWrite()) {
            bridge.session(session)
                    .ifPresent(earlier -> here.checkWriteGoesOnIn(earlier.directory(), PromptKind.SESSION.name()));
        }
        Optional<Path> named = Optional.ofNullable(here.directory(cwd, session != null));
        if (named.isPresent()
                || arguments.find(PromptKind.FILES).orElse(List.of()).isEmpty()) {
            return named.orElse(null);
        }
        return Optional.ofNullable(session)
                .flatMap(bridge::session)
                .map(Session::directory)
                .orElseGet(() -> bridge.resolveDirectory(null));
    }

    /**
     * Loads the files. An unreadable file is skipped and reported, but a file outside the directory refuses the call.
     */
    private Attachments.Loaded files(Arguments arguments, @Nullable Path directory) {
        if (directory == null) {
            return new Attachments.Loaded(List.of(), List.of());
        }
        Attachments.Loaded files =
                bridge.loadFiles(directory, arguments.find(PromptKind.FILES).orElse(List.of()));
        String outside = files.problems().stream()
                .filter(Attachments.Problem::outside)
                .map(CompatReply::describe)
                .collect(Collectors.joining("; "));
        if (!outside.isEmpty()) {
            throw new Refusal("files: " + outside + ". Nothing was sent.");
        }
        boolean canRead = !(settings.tools() instanceof ToolChoice.Only only)
                || only.names().contains("Read");
        return canRead ? files : files.withoutReferences();
    }

    private String task(Arguments arguments) {
        String prompt = arguments.get(kind.prompt());
        String task = kind == PromptKind.SEARCH
                ? "Research this on the web. Answer it directly, give the URL behind each main claim, "
                        + "and say so if the results don't settle it.\n\n" + prompt
                : prompt;
        return arguments
                .find(PromptKind.WORDS)
                .map(words -> task + "\n\nAnswer in at most " + words + " words.")
                .orElse(task);
    }

    private Duration timeout(Arguments arguments, List<Attachment> attachments) {
        boolean images = attachments.stream().anyMatch(Attachment.Image.class::isInstance);
        return arguments
                .find(PromptKind.TIMEOUT)
                .map(millis -> Duration.ofMillis(Math.min(millis, MAX_TIMEOUT_MILLIS)))
                .orElse(images ? IMAGE_TIMEOUT : kind.defaultTimeout);
    }

    private AgentOptions options(Arguments arguments) {
        return AgentOptions.builder()
                .effort(arguments.find(PromptKind.EFFORT).orElseGet(settings::effort))
                .maxBudgetUsd(arguments.find(PromptKind.BUDGET).orElseGet(settings::budget))
                .schema(arguments.word(PromptKind.SCHEMA))
                .tools(settings.tools())
                .fallbackModel(settings.fallbackModel().orElse(null))
                .persistSession(!arguments.find(PromptKind.EPHEMERAL).orElse(false))
                .build();
    }
}
