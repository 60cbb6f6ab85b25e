package dev.agentbridge.agents.project;

/**
 * One file of a project's instructions.
 *
 * @param text what the vendor's own CLI shows its model of the file
 * @param scope the files or the kind of work that it is for; empty if it always applies
 */
public record InstructionFile(MarkdownFile source, String text, String scope) {
    public static InstructionFile always(MarkdownFile source) {
        return new InstructionFile(source, source.body(), "");
    }
}
