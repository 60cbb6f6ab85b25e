package dev.agentbridge.core.admit;

import dev.agentbridge.agents.Agent;
import dev.agentbridge.agents.Agents;
import dev.agentbridge.agents.project.Conventions;
import dev.agentbridge.agents.project.Project;
import dev.agentbridge.model.Attachment;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.Relocation;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a project keeps for coding agents, and one attempt's agent would not load by itself. Each vendor's CLI reads only
 * its own files, so without this a project's rules would hold for one agent and not for the next.
 *
 * @param brief the attempt's brief with all that is to be added. The files are attachments, which {@link Disclosure} judges
 * @param notes what the receipt is to say about anything that was left out
 */
public record ProjectGuidance(Brief brief, List<String> notes) {
    /** One kind of guidance: the words that follow the task, and the files that they introduce. */
    record Part(String words, List<Attachment.Text> files, List<String> notes) {
        static final Part NONE = new Part("", List.of(), List.of());
    }

    public static ProjectGuidance addedTo(Brief brief, Agents agents, Disclosure disclosure) {
        Agent agent = agents.of(brief);
        Project project =
                Project.around(brief.origin(), agent.cli().environment().userHome());
        List<Conventions> vendors =
                agents.all().stream().map(Agent::conventions).toList();
        List<Part> parts = List.of(
                new MissingInstructions(brief, project, disclosure).of(agent.conventions(), vendors),
                new MissingSkills(brief, project, disclosure).of(agent, vendors));
        String words = parts.stream().map(Part::words).collect(Collectors.joining());
        Stream<Attachment> files = parts.stream()
                .flatMap(part -> part.files().stream())
                .map(file -> new Attachment.Text(file.name(), located(file.text(), brief), file.file()));
        return new ProjectGuidance(
                brief.withTask(brief.task() + words)
                        .withAttachments(Stream.concat(brief.attachments().stream(), files)
                                .toList()),
                parts.stream().flatMap(part -> part.notes().stream()).toList());
    }

    /** Instructions that name the workspace by its path would lead an agent out of its private copy. */
    private static String located(String text, Brief brief) {
        Relocation places = brief.relocation();
        return places == null ? text : places.inCopy(text);
    }
}
