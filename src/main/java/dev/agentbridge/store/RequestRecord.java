package dev.agentbridge.store;

import dev.agentbridge.model.Access;
import dev.agentbridge.model.AgentOptions;
import dev.agentbridge.model.Attachment;
import dev.agentbridge.model.Gathered;
import dev.agentbridge.model.Isolation;
import dev.agentbridge.model.JobRequest;
import dev.agentbridge.model.Sandboxing;
import dev.agentbridge.model.Sequel;
import dev.agentbridge.model.ToolChoice;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The format in which a {@link JobRequest} travels to another process. It holds the request as it was made, so nothing
 * in it has been redacted or withheld, and it must be kept from other users.
 */
public record RequestRecord(
        Integer format,
        String tool,
        String agent,
        String task,
        Access access,
        @Nullable String model,
        @Nullable Path directory,
        Duration timeout,
        @Nullable String sessionId,
        List<String> files,
        List<AttachmentRecord> attachments,
        @Nullable String verify,
        int retries,
        @Nullable String title,
        JobRequest.Role role,
        @Nullable String continueFrom,
        Isolation isolation,
        @Nullable String host,
        List<GatheredRecord> context,
        List<Path> sources,
        OptionsRecord options,
        boolean mayFallBack,
        List<String> notes,
        @Nullable Boolean undoOptional,
        @Nullable String account,
        @Nullable List<AlternativeRecord> alternatives,
        @Nullable String autoReason,
        @Nullable Sandboxing sandboxing,
        @Nullable Sequel sequel) {

    /**
     * Serializes a request.
     *
     * @throws IllegalArgumentException for a request with an editor's MCP servers, whose credentials are never stored
     */
    public static byte[] bytesOf(JobRequest request) {
        if (!request.options().mcpServers().isEmpty()) {
            throw new IllegalArgumentException("A request with MCP servers can't leave its process");
        }
        return RecordFiles.bytes(new RequestRecord(
                RecordFiles.FORMAT,
                request.tool(),
                request.agent(),
                request.task(),
                request.access(),
                request.model(),
                request.directory(),
                request.timeout(),
                request.sessionId(),
                request.files(),
                request.attachments().stream().map(AttachmentRecord::of).toList(),
                request.verify(),
                request.retries(),
                request.title(),
                request.role(),
                request.continueFrom(),
                request.isolation(),
                request.host(),
                request.context().stream().map(GatheredRecord::of).toList(),
                request.sources(),
                OptionsRecord.of(request.options()),
                request.mayFallBack(),
                request.notes(),
                request.undoOptional(),
                request.account(),
                request.alternatives().stream().map(AlternativeRecord::of).toList(),
                request.autoReason(),
                request.sandboxing(),
                request.sequel()));
    }

    /**
     * Reads a request, and throws if it has a value that this release doesn't know. A stored job with such a value can
     * still be shown, but a request can't be run.
     */
    public static JobRequest read(InputStream in) throws IOException {
        RequestRecord stored = RecordFiles.read(in, "The request", RequestRecord.class);
        if (stored.access == Access.UNKNOWN
                || stored.role == JobRequest.Role.UNKNOWN
                || stored.sequel == Sequel.UNKNOWN
                || stored.isolation == Isolation.UNKNOWN
                || stored.sandboxing == Sandboxing.UNKNOWN) {
            throw new IOException("The request was written by a later release. Update agent-bridge to run it");
        }
        return stored.request();
    }

    private JobRequest request() {
        return new JobRequest(
                tool,
                agent,
                account,
                task,
                access,
                model,
                directory,
                timeout,
                sessionId,
                files,
                attachments.stream().map(AttachmentRecord::read).toList(),
                verify,
                retries,
                title,
                role,
                continueFrom,
                Objects.requireNonNullElse(sequel, Sequel.TAKES_OVER),
                isolation,
                host,
                context.stream().map(GatheredRecord::read).toList(),
                sources,
                options.read(),
                mayFallBack,
                alternatives == null
                        ? List.of()
                        : alternatives.stream().map(AlternativeRecord::read).toList(),
                autoReason,
                notes,
                Boolean.TRUE.equals(undoOptional),
                Objects.requireNonNullElse(sandboxing, Sandboxing.USUAL));
    }

    record AlternativeRecord(TargetRecord target, String task, List<String> notes) {
        static AlternativeRecord of(JobRequest.Alternative other) {
            return new AlternativeRecord(TargetRecord.of(other.target()), other.task(), other.notes());
        }

        JobRequest.Alternative read() {
            return new JobRequest.Alternative(target.read(), task, notes);
        }
    }

    /**
     * One attachment of any kind.
     *
     * @param content a text file's text, or an image in base64
     */
    record AttachmentRecord(
            AttachmentKind kind,
            String name,
            @Nullable Path file,
            String content,
            String mediaType,
            @Nullable GatheredRecord diff) {
        enum AttachmentKind {
            TEXT,
            REFERENCE,
            IMAGE,
            DIFF
        }

        static AttachmentRecord of(Attachment attachment) {
            String name = attachment.name();
            if (attachment instanceof Attachment.Text text) {
                return new AttachmentRecord(AttachmentKind.TEXT, name, text.file(), text.text(), "", null);
            } else if (attachment instanceof Attachment.Image image) {
                return new AttachmentRecord(
                        AttachmentKind.IMAGE, name, image.file(), image.base64(), image.mediaType(), null);
            } else if (attachment instanceof Attachment.Diff changes) {
                return new AttachmentRecord(AttachmentKind.DIFF, name, null, "", "", GatheredRecord.of(changes.diff()));
            }
            return new AttachmentRecord(AttachmentKind.REFERENCE, name, attachment.file(), "", "", null);
        }

        Attachment read() {
            return switch (kind) {
                case TEXT -> new Attachment.Text(name, content, file);
                case REFERENCE -> new Attachment.Reference(name, Objects.requireNonNull(file));
                case IMAGE -> new Attachment.Image(name, mediaType, content, file);
                case DIFF ->
                    new Attachment.Diff(
                            name, (Gathered.Diff) Objects.requireNonNull(diff).read());
            };
        }
    }

    /** Each piece keeps its kind, so that {@code Disclosure} judges it in the other process as it would have in this one. */
    record GatheredRecord(
            GatheredKind kind,
            String text,
            List<String> origins,
            @Nullable Path root,
            String openHeader) {
        enum GatheredKind {
            WORDING,
            QUOTATION,
            DIFF
        }

        static GatheredRecord of(Gathered piece) {
            if (piece instanceof Gathered.Quotation quotation) {
                return new GatheredRecord(GatheredKind.QUOTATION, quotation.text(), quotation.origins(), null, "");
            } else if (piece instanceof Gathered.Diff diff) {
                return new GatheredRecord(GatheredKind.DIFF, diff.text(), List.of(), diff.root(), diff.openHeader());
            }
            return new GatheredRecord(GatheredKind.WORDING, ((Gathered.Wording) piece).words(), List.of(), null, "");
        }

        Gathered read() {
            return switch (kind) {
                case WORDING -> new Gathered.Wording(text);
                case QUOTATION -> new Gathered.Quotation(text, origins);
                case DIFF -> new Gathered.Diff(Objects.requireNonNull(root), text, openHeader);
            };
        }
    }

    /**
     * The stored form of {@link AgentOptions}.
     *
     * @param onlyTools null unless the request names an exact list of tools
     */
    record OptionsRecord(
            @Nullable String effort,
            @Nullable BigDecimal maxBudgetUsd,
            @Nullable String schema,
            boolean web,
            boolean allTools,
            @Nullable List<String> onlyTools,
            @Nullable String fallbackModel,
            boolean persistSession,
            boolean streamText,
            @Nullable Boolean authless) {

        static OptionsRecord of(AgentOptions options) {
            return new OptionsRecord(
                    options.effort(),
                    options.maxBudgetUsd(),
                    options.schema(),
                    options.web(),
                    options.tools() instanceof ToolChoice.All,
                    options.tools() instanceof ToolChoice.Only only ? only.names() : null,
                    options.fallbackModel(),
                    options.persistSession(),
                    options.streamText(),
                    options.authless());
        }

        AgentOptions read() {
            ToolChoice named = onlyTools == null ? null : new ToolChoice.Only(onlyTools);
            return new AgentOptions(
                    effort,
                    maxBudgetUsd,
                    schema,
                    web,
                    allTools ? new ToolChoice.All() : named,
                    fallbackModel,
                    persistSession,
                    streamText,
                    List.of(),
                    authless);
        }
    }
}
