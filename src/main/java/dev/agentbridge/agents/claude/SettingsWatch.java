package dev.agentbridge.agents.claude;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.agents.AgentRun;
import dev.agentbridge.agents.Launch;
import dev.agentbridge.agents.stream.CliReport;
import dev.agentbridge.agents.stream.StreamDecoder;
import dev.agentbridge.json.Json;
import dev.agentbridge.json.JsonView;
import dev.agentbridge.text.Excerpts;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Stops a run if the CLI has discarded the settings that we passed. One value of the wrong type makes it silently
 * ignore a whole file, and our file holds the denials from all of the user's files. So we ask the CLI what it loaded,
 * and it answers before it reads the task.
 */
final class SettingsWatch implements StreamDecoder {
    private static final String REQUEST = "settings";

    private final AgentRun run;
    private final StreamDecoder decoder;

    SettingsWatch(AgentRun run, StreamDecoder decoder) {
        this.run = run;
        this.decoder = decoder;
    }

    /**
     * Adds the question to a launch that passes these settings. It is not needed if they hold only permission rules, or
     * only variables, since those can't make the whole file invalid.
     */
    static Launch over(Launch launch, AgentRun run, ObjectNode settings) {
        boolean atRisk = ((settings.has("permissions") || settings.has("env")) && settings.size() > 1)
                || Stream.of("sandbox", "hooks", "deniedMcpServers", "allowedMcpServers")
                        .anyMatch(settings::has);
        if (!atRisk) {
            return launch;
        }
        ObjectNode question = Json.object().put("type", "control_request").put("request_id", REQUEST);
        question.putObject("request").put("subtype", "get_settings");
        return new Launch(
                launch.command(),
                stdin -> {
                    stdin.write((question + "\n").getBytes(UTF_8));
                    launch.input().accept(stdin);
                },
                launch.interactive(),
                launch.supervision(),
                new SettingsWatch(run, launch.decoder()));
    }

    @Override
    public void event(JsonView event) {
        if (event.get("type").is("control_response")
                && event.get("response").get("request_id").is(REQUEST)) {
            judge(event.get("response").get("response"));
        } else {
            decoder.event(event);
        }
    }

    @Override
    public void skipped(String head) {
        decoder.skipped(head);
    }

    @Override
    public CliReport report(String diagnostics) {
        return decoder.report(diagnostics);
    }

    private void judge(JsonView answer) {
        List<String> loaded = new ArrayList<>();
        answer.get("sources")
                .forEachElement(source -> loaded.add(source.get("source").word()));
        List<String> invalid = new ArrayList<>();
        answer.get("errors")
                .forEachElement(error -> invalid.add(error.get("path").word()));
        if (answer.get("sources").exists() && !loaded.contains("flagSettings")) {
            run.abort("Claude was stopped as it started, because it would have ignored all of your denials. One of its"
                    + " settings is invalid: " + Excerpts.oneLine(String.join(", ", invalid), 200)
                    + ". Start `claude` in "
                    + run.brief().origin() + " to see which file it is in, and correct it there.");
        }
    }
}
