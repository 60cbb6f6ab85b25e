package dev.agentbridge.agents.project;

/**
 * One file of a project's instructions.
 *
 * @param text what the vendor's own CLI shows its model of the file
 * @param scope the files or the kind of work that it is for; empty if it always applies
 * @param imported true if it counts only because another file names it
 */
public record InstructionFile(MarkdownFile source, String text, String scope, boolean imported) {
    public static InstructionFile always(MarkdownFile source) {
        return new InstructionFile(source, source.body(), "", false);
    }
}
