package dev.agentbridge.proxy;

import com.sun.net.httpserver.Headers;
import dev.agentbridge.core.Bridge;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.AgentOptions;
import dev.agentbridge.model.JobRequest;
import java.nio.file.Path;
import java.util.List;

/** Turns an HTTP request into a {@link JobRequest}, within what the proxy's settings allow. */
final class JobRequests {
    static final String TOOL = "proxy";
    static final String AGENT = "cursor";
    static final String MODE_HEADER = "X-Cursor-Mode";

    /**
     * Added to the task in plan mode. Cursor's own plan mode can switch itself to writing, so we use its read-only mode
     * and ask for a plan in words.
     */
    private static final String ASK_FOR_PLAN = "\n\nChange nothing. Reply with a plan for the work.";

    private final Bridge bridge;
    private final ProxySettings settings;
    private final WorkspaceHeader workspace;
    private final Models models;

    JobRequests(Bridge bridge, ProxySettings settings, WorkspaceHeader workspace, Models models) {
        this.bridge = bridge;
        this.settings = settings;
        this.workspace = workspace;
        this.models = models;
    }

    JobRequest from(MessageRequest request, Caller caller, Headers headers) {
        ProxyMode allowed = settings.mode();
        for (String value : headers.getOrDefault(MODE_HEADER, List.of())) {
            allowed = lowered(allowed, MODE_HEADER, value);
        }
        if (request.mode() != null) {
            allowed = lowered(allowed, "mode", request.mode());
        }
        ProxyMode mode = caller.sideRequest() ? ProxyMode.ASK : allowed;
        Access access = settings.access(mode);
        Path directory = workspace.choose(headers.getOrDefault(WorkspaceHeader.HEADER, List.of()), access);
        JobRequest jobRequest = JobRequest.builder(
                        TOOL, AGENT, request.conversation().prompt() + (mode == ProxyMode.PLAN ? ASK_FOR_PLAN : ""))
                .title(request.conversation().lastUserWords())
                .access(access)
                .directory(directory)
                .timeout(settings.timeout())
                .attachments(request.conversation().images())
                .options(AgentOptions.builder().streamText(request.stream()).build())
                .build();
        // The model is chosen last because that may start the CLI to list its models, and a refused request must start
        // nothing.
        String model =
                bridge.admit(jobRequest).refusalSoFar().isPresent() ? request.model() : models.choose(request.model());
        return jobRequest.withModel(model);
    }

    private static ProxyMode lowered(ProxyMode ceiling, String source, String value) {
        ProxyMode wanted = ProxyMode.parse(source, value);
        if (wanted == ProxyMode.AGENT && ceiling != ProxyMode.AGENT) {
            throw new ApiError(
                    ApiError.Kind.PERMISSION,
                    source + " can only lower the mode, which is " + ceiling.wireName() + ". To let requests write,"
                            + " start the proxy with " + ProxySettings.MODE + "=agent.");
        }
        return wanted;
    }
}
