package dev.agentbridge.acp;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.agents.Descriptor;
import dev.agentbridge.json.Json;
import dev.agentbridge.model.AgentEvent.Progress;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.ToolCall;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/** Asks the user for permission during one turn. Any reply other than an explicit "allow" counts as a no. */
final class PermissionPrompts {
    private static final String ONCE = "allow_once";
    private static final String ALWAYS = "allow_always";
    private static final String REJECT = "reject_once";

    private final OpenChat chat;
    private final TurnStream stream;
    private final Cancellation cancellation;
    private final Path directory;

    PermissionPrompts(OpenChat chat, TurnStream stream, Cancellation cancellation, Path directory) {
        this.chat = chat;
        this.stream = stream;
        this.cancellation = cancellation;
        this.directory = directory;
    }

    /** Asks once for the whole turn. This is for an agent that cannot ask for permission while it runs. */
    boolean allowsEdits(Descriptor agent) throws InterruptedException {
        String grant = "edits in " + directory;
        if (chat.grants().contains(grant)) {
            return true;
        }
        String commands = agent.has(Descriptor.Trait.EDITS_WITH_COMMANDS) ? " and run sandboxed commands" : "";
        ToolCall call = Updates.ownCall(ToolCall.Kind.EDIT, "Edit files" + commands + " in " + directory);
        boolean allowed = ask(
                call, "", grant, "Allow edits once", "Allow edits for this session", "Reject, and answer read-only");
        if (!cancellation.isCancelled()) {
            stream.show(
                    call,
                    allowed ? Progress.COMPLETED : Progress.FAILED,
                    allowed ? "" : "Not allowed, so this turn is read-only.");
        }
        return allowed;
    }

    /**
     * Passes on one of the agent's own permission prompts. The user can allow edits of one file for the whole session,
     * but must allow each command separately.
     */
    boolean allows(ToolCall call) throws InterruptedException {
        String grant = call.kind() == ToolCall.Kind.EDIT && call.path() != null
                ? "edits of " + directory.resolve(call.path())
                : null;
        if (grant != null && chat.grants().contains(grant)) {
            return true;
        }
        // An editor may cut a long title short, and the user must see all that they allow.
        String details = call.kind() == ToolCall.Kind.EXECUTE ? Updates.verbatim(call.title()) : "";
        boolean allowed = ask(call, details, grant, "Allow", "Allow edits of this file for this session", "Reject");
        if (allowed) {
            stream.show(call, Progress.IN_PROGRESS, "");
        }
        return allowed;
    }

    private boolean ask(
            ToolCall call, String details, @Nullable String grant, String once, String always, String reject)
            throws InterruptedException {
        if (cancellation.isCancelled()) {
            return false;
        }
        stream.show(call, Progress.PENDING, "");
        ObjectNode params = Json.object().set("toolCall", Updates.toolCall(call, Progress.PENDING, details, directory));
        ArrayNode options = params.putArray("options").add(option(ONCE, once));
        if (grant != null) {
            options.add(option(ALWAYS, always));
        }
        options.add(option(REJECT, reject));

        JsonNode outcome = await(chat.ask("session/request_permission", params)).path("outcome");
        String verdict = outcome.path("outcome").asText();
        if (verdict.equals("cancelled")) {
            cancellation.cancel();
        }
        String picked = verdict.equals("selected") && !cancellation.isCancelled()
                ? outcome.path("optionId").asText()
                : REJECT;
        if (picked.equals(ALWAYS) && grant != null) {
            chat.grants().add(grant);
            return true;
        }
        return picked.equals(ONCE);
    }

    private JsonNode await(CompletableFuture<Map<String, Object>> reply) throws InterruptedException {
        cancellation.onCancel(() -> reply.cancel(false));
        try {
            return Json.mapper().valueToTree(reply.get());
        } catch (CancellationException | ExecutionException e) {
            return Json.object();
        } finally {
            // This closes the dialog if the agent's run ended before the user replied.
            reply.cancel(false);
        }
    }

    private static ObjectNode option(String kind, String name) {
        return Json.object().put("optionId", kind).put("name", name).put("kind", kind);
    }
}
