package dev.agentbridge.agents;

import dev.agentbridge.model.Attachment;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.ImageType;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;

/** Puts a brief's task and its text attachments together. */
public final class Prompts {
    /** Without this, an agent starts a dev server and tells the user that it is running. */
    public static final String PROCESSES_END =
            "\n\n(Every process that you start is ended when you give your answer, even"
                    + " one in the background. Don't say that a server or a watcher is running: give the command that starts it.)";

    private Prompts() {}

    /**
     * Returns the task as it was given, followed by each attached text under its name. An agent that may write is also
     * told that its processes end with the job.
     */
    public static String text(Brief brief) {
        StringBuilder prompt = new StringBuilder(brief.task());
        for (Attachment attachment : brief.attachments()) {
            if (attachment instanceof Attachment.Text file) {
                String newline = file.text().endsWith("\n") ? "" : "\n";
                prompt.append("\n\n<file name=\"").append(file.name()).append("\">\n");
                prompt.append(file.text()).append(newline).append("</file>");
            } else if (attachment instanceof Attachment.Reference file) {
                prompt.append("\n\nAttached file, left out here because it is not UTF-8; read it yourself: ")
                        .append(file.name());
            }
        }
        return prompt.append(brief.access().mayWrite() ? PROCESSES_END : "").toString();
    }

    /** Writes an image to a file, for a CLI that takes images by path. The file is deleted when the run ends. */
    public static Path imageFile(AgentRun run, Attachment.Image image, int number) throws IOException {
        ImageType type = ImageType.ofMediaType(image.mediaType()).orElse(ImageType.PNG);
        return run.files()
                .write(
                        "images/" + number + "." + type.extension(),
                        Base64.getMimeDecoder().decode(image.base64()));
    }

    public static List<Attachment.Image> images(Brief brief) {
        return brief.attachments().stream()
                .filter(Attachment.Image.class::isInstance)
                .map(Attachment.Image.class::cast)
                .toList();
    }
}
