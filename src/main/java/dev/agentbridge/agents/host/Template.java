package dev.agentbridge.agents.host;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentbridge.agents.Descriptor;
import dev.agentbridge.model.AgentOptions;
import dev.agentbridge.text.Excerpts;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One of the texts for a host's model, with gaps for the user's agents. {@code {{key}}} stands for a value. The text
 * between {@code {{#key}}} and {@code {{/key}}} is kept only if the key has a value, and the text between
 * {@code {{^key}}} and {@code {{/key}}} only if it has none. {@code {{>name}}} on a line of its own stands for another
 * file, which holds a passage that several texts share.
 */
public final class Template {
    /** A mark that begins a line and is alone on it takes its line break with it. */
    private static final Pattern LINE_OF_A_MARK = Pattern.compile("(?m)^(\\{\\{[#^/]\\w+}})\n");

    private static final Pattern INCLUSION = Pattern.compile("(?m)^\\{\\{>([\\w.-]+)}}\n");
    private static final Pattern SECTION = Pattern.compile("(?s)\\{\\{([#^])(\\w+)}}(.*?)\\{\\{/\\2}}");
    private static final Pattern GAP = Pattern.compile("\\{\\{(\\w+)}}");

    private final String resource;
    private final Map<String, String> values = new HashMap<>();

    public Template(String resource) {
        this.resource = resource;
    }

    /** An empty value counts as none. */
    private Template with(String key, String value) {
        if (!value.isEmpty()) {
            values.put(key, value);
        }
        return this;
    }

    /** Makes this agent the subject of the text. Its name becomes a key too, for advice that fits no other agent. */
    public Template about(Descriptor agent) {
        return with("name", agent.name())
                .with("title", agent.title())
                .with("tool", agent.askTool())
                .with("web", agent.options().contains(AgentOptions.Choice.WEB) ? "yes" : "")
                .with(agent.name(), "yes");
    }

    /** Makes the preferred agent the subject of the text, and names the other agreed agents and their tools. */
    public Template aboutPreferred(Delegates delegates) {
        List<String> tools = delegates.runnersUp().stream()
                .map(agent -> "`" + agent.askTool() + "`")
                .toList();
        return about(delegates.agreed().get(0))
                .with("others", Delegates.titles(delegates.runnersUp(), "or"))
                .with("otherTools", Excerpts.listed(tools, "or"));
    }

    public byte[] bytes() throws IOException {
        String text = LINE_OF_A_MARK.matcher(withInclusions()).replaceAll("$1");
        String kept = SECTION.matcher(text)
                .replaceAll(section ->
                        values.containsKey(section.group(2)) == section.group(1).equals("#") ? "$3" : "");
        return GAP.matcher(kept)
                .replaceAll(
                        gap -> Matcher.quoteReplacement(Objects.requireNonNull(values.get(gap.group(1)), gap.group())))
                .getBytes(UTF_8);
    }

    private String withInclusions() throws IOException {
        Matcher inclusion = INCLUSION.matcher(Resources.script(resource));
        StringBuilder text = new StringBuilder();
        while (inclusion.find()) {
            inclusion.appendReplacement(text, Matcher.quoteReplacement(Resources.script(inclusion.group(1))));
        }
        return inclusion.appendTail(text).toString();
    }
}
