package dev.agentbridge.agents.codex;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentbridge.agents.Agent;
import dev.agentbridge.agents.AgentRun;
import dev.agentbridge.agents.AnswerSchema;
import dev.agentbridge.agents.Denial;
import dev.agentbridge.agents.Launch;
import dev.agentbridge.agents.Prompts;
import dev.agentbridge.agents.VendorCli;
import dev.agentbridge.agents.WriteSandbox;
import dev.agentbridge.agents.project.Conventions;
import dev.agentbridge.agents.stream.TerminalText;
import dev.agentbridge.disk.Folders;
import dev.agentbridge.json.Json;
import dev.agentbridge.model.AgentHealth;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.CapUse;
import dev.agentbridge.model.ModelList;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.Target;
import dev.agentbridge.process.Confinement;
import dev.agentbridge.process.Confiner;
import dev.agentbridge.text.Excerpts;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.slf4j.LoggerFactory;

/** Runs {@code codex exec} on the user's own login. */
final class CodexAgent implements Agent {

    private final VendorCli cli;

    CodexAgent(VendorCli cli) {
        this.cli = cli;
    }

    @Override
    public VendorCli cli() {
        return cli;
    }

    @Override
    public ModelList models() {
        if (!installed()) {
            return ModelList.unavailable(Status.NOT_INSTALLED, cli.advice());
        }
        try {
            CodexCredentials credentials = CodexCredentials.of(cli);
            VendorCli.Printed printed = cli.ask(credentials.variables(), "debug", "models");
            List<ModelList.Model> models = new ArrayList<>();
            printed.json()
                    .get("models")
                    .forEachElement(model -> Target.modelId(model.get("slug").word())
                            .filter(id -> model.get("visibility").is("list"))
                            .ifPresent(id -> models.add(new ModelList.Model(
                                    id,
                                    Excerpts.oneLine(model.get("display_name").wordOr(id), 80),
                                    id.equals(Json.text(credentials.config(), "model")),
                                    false))));
            return models.isEmpty()
                    ? ModelList.unavailable(
                            Status.FAILED,
                            ("`codex debug models` listed no models. " + TerminalText.ends(printed.stderr())).strip())
                    : new ModelList(Status.OK, models, true, null);
        } catch (Refusal e) {
            return ModelList.unavailable(Status.FAILED, e.getMessage());
        }
    }

    @Override
    public Set<String> inheritedVariables() {
        return CodexCredentials.of(cli).variables().keySet();
    }

    @Override
    public AgentHealth health() {
        try {
            CodexCredentials credentials = CodexCredentials.of(cli);
            AgentHealth health = cli.health(
                    credentials.variables(),
                    () -> new VendorCli.LoginReport(credentials.login(), null, credentials.advice()));
            return health.fix() != null
                    ? health
                    : health.withFix(new CodexSandbox(credentials).fault().orElse(null));
        } catch (Refusal e) {
            return new AgentHealth(
                    name(), cli.find().orElse(null), null, AgentHealth.Login.UNKNOWN, null, e.getMessage());
        }
    }

    @Override
    public boolean tellsCaps() {
        return true;
    }

    @Override
    public List<CapUse> caps(Duration patience) {
        try {
            return installed()
                    ? CodexCaps.ask(CodexCredentials.of(cli), patience).plan()
                    : List.of();
        } catch (Refusal e) {
            LoggerFactory.getLogger(CodexAgent.class).debug("Could not ask for the caps", e);
            return List.of();
        }
    }

    @Override
    public boolean runsOnPlan() {
        return CodexCredentials.of(cli).isOnPlan();
    }

    @Override
    public boolean limitsOneModel(String error) {
        return CodexLimit.isOfOneModel(error);
    }

    @Override
    public void check(Brief brief) {
        // Codex takes an id in any other form for a session's name, and silently starts anew if it has no such session.
        if (brief.sessionId() != null && !brief.sessionId().matches(Rollouts.ID)) {
            throw new Refusal("That is not the id of a Codex session. Leave it out to start a new session.");
        }
        CodexCredentials credentials = CodexCredentials.of(cli);
        CodexSettings settings = CodexSettings.of(cli.environment(), brief.origin());
        CommandRules rules = new CommandRules(settings);
        new FeatureLimits(settings, brief).check();
        RunPermissions permissions = new RunPermissions(settings, brief);
        permissions.check();
        AllowedProfiles.onMachine(settings)
                .ifPresent(
                        allowed -> allowed.builtInFor(brief.access(), rules.restrict() || permissions.needsProfile()));
        rules.check();
        if (installed()) {
            credentials.check(settings);
        }
        new TrustedHooks(settings, brief, cli).check();
        if (installed() && brief.access().mayWrite()) {
            CodexVersion.require(
                    credentials,
                    "marks a repository as permanently trusted when it writes there, so the next time you ran"
                            + " Codex yourself it would start that repository's MCP servers");
        } else if (installed() && rules.restrict()) {
            CodexVersion.require(credentials, "is not known to stay read-only while it obeys your .rules files");
        }
    }

    @Override
    public Predicate<String> hiddenVariables(Path directory) {
        return ShellVariables.hiddenBy(CodexSettings.of(cli.environment(), directory));
    }

    @Override
    public Optional<Confinement> confinement(Path directory) {
        return Optional.of(CodexConfinement.of(CodexSettings.of(cli.environment(), directory), name(), false));
    }

    @Override
    public Optional<WriteSandbox> writeSandbox() {
        return Optional.of(new CodexWriteSandbox(cli));
    }

    @Override
    public Optional<Confiner> confiner() {
        return Optional.of(new CodexConfiner(cli));
    }

    /** Includes the project's denials too, because some of them are relative to the directory that Codex works in. */
    @Override
    public List<Denial> usersDenials(Path directory) {
        return ProfileReader.denials(CodexSettings.of(cli.environment(), directory));
    }

    @Override
    public List<Denial> denialsIn(Path folder) {
        Path file = folder.resolve(CodexSettings.PROJECT_FOLDER).resolve(CodexSettings.FILE);
        if (!file.toFile().exists()) {
            return List.of();
        }
        CodexSettings settings = CodexSettings.of(cli.environment(), folder);
        boolean counts =
                settings.layersOf(CodexSettings.Owner.PROJECT).anyMatch(layer -> Folders.isSame(layer.file(), file));
        return counts
                ? ProfileReader.selected(settings)
                        .map(PermissionProfile::denials)
                        .orElse(List.of())
                : List.of();
    }

    @Override
    public Conventions conventions() {
        return new CodexConventions(cli.environment());
    }

    @Override
    public Launch launch(AgentRun run) throws IOException {
        CodexCredentials credentials = CodexCredentials.of(cli);
        AnswerSchema schema = AnswerSchema.of(run.brief());
        String prompt = Prompts.text(run.brief());
        Path schemaFile = null;
        if (schema != null && StrictSchemas.accept(Json.mapper().readTree(schema.forCli()))) {
            schemaFile = run.files().write("schema.json", schema.forCli().getBytes(UTF_8));
        } else if (schema != null) {
            prompt += "\n\nAnswer with bare JSON that fits this schema, and no code fence:\n" + schema.forCli();
        }
        if (run.brief().access().mayWrite()) {
            run.expect(new CodexSandbox(credentials).placeholders(run));
        }
        SessionMeter meter = new SessionMeter(run, credentials);
        CodexCommand command = new CodexCommand(run, credentials);
        return new Launch(
                command.build(meter.model(), schemaFile),
                command.withInstructions(prompt),
                false,
                Launch.SPARING_NONE,
                new CodexDecoder(run, credentials, meter, schema));
    }
}
