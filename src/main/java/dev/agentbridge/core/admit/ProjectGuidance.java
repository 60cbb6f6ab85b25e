package dev.agentbridge.core.admit;

import dev.agentbridge.agents.Agent;
import dev.agentbridge.agents.Agents;
import dev.agentbridge.agents.project.Conventions;
import dev.agentbridge.agents.project.MarkdownFile;
import dev.agentbridge.agents.project.Project;
import dev.agentbridge.agents.project.Skill;
import dev.agentbridge.model.Attachment;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.Relocation;
import java.nio.file.Path;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The project's instructions and skills that an attempt's agent would not load by itself. Each vendor's CLI reads only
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
        Part instructions = new MissingInstructions(brief, project, disclosure).of(agent, vendors);
        MissingSkills skills = new MissingSkills(brief, project, disclosure);
        List<Skill> handed = skills.handedToCliOf(agent);
        List<Part> parts = List.of(instructions, skills.of(agent, vendors, handed));
        String words = parts.stream().map(Part::words).collect(Collectors.joining());
        List<Attachment.Text> files =
                parts.stream().flatMap(part -> part.files().stream()).toList();

        // Instructions may quote a withheld file, as when they give the password of a test database.
        UnaryOperator<String> cleaner = disclosure.cleanerFor(Stream.concat(
                        files.stream().map(Attachment.Text::text),
                        handed.stream().map(skill -> skill.file().text()))
                .collect(Collectors.joining("\n", words + "\n", "")));
        Stream<Attachment> attached = files.stream()
                .map(file -> new Attachment.Text(file.name(), located(cleaner.apply(file.text()), brief), file.file()));
        return new ProjectGuidance(
                brief.with()
                        .task(brief.task() + cleaner.apply(words))
                        .attachments(Stream.concat(brief.attachments().stream(), attached)
                                .toList())
                        .skills(handed.stream()
                                .map(skill -> forCli(skill, cleaner, brief))
                                .toList())
                        .build(),
                parts.stream().flatMap(part -> part.notes().stream()).toList());
    }

    /** Of the header, a model sees only the description. The rest isn't cleaned, since that could break a hook. */
    private static Attachment.Text forCli(Skill skill, UnaryOperator<String> cleaner, Brief brief) {
        MarkdownFile file = skill.file().withBody(cleaner.apply(skill.file().body()));
        String description = file.setting("description");
        if (!cleaner.apply(description).equals(description)) {
            file = file.withoutSetting("description");
        }
        Relocation places = brief.relocation();
        Path path = file.path();
        return new Attachment.Text(
                skill.name(),
                located(file.text(), brief),
                places != null && path.startsWith(places.original()) ? places.inCopy(path) : path);
    }

    /** Instructions that name the workspace by its path would lead an agent out of its private copy. */
    private static String located(String text, Brief brief) {
        Relocation places = brief.relocation();
        return places == null ? text : places.inCopy(text);
    }
}
