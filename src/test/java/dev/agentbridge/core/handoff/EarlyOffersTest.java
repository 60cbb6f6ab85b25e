package dev.agentbridge.core.handoff;

import static dev.agentbridge.testing.ClaudeFile.call;
import static dev.agentbridge.testing.ClaudeFile.reply;
import static dev.agentbridge.testing.ClaudeFile.result;
import static dev.agentbridge.testing.ClaudeFile.user;
import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.agents.host.Layout;
import dev.agentbridge.core.Rig;
import dev.agentbridge.install.PlanAnswer;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.JobRequest;
import dev.agentbridge.model.Observer;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Page;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.Target;
import dev.agentbridge.testing.ClaudeFile;
import dev.agentbridge.testing.Jsons;
import dev.agentbridge.testing.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Who gets an approved plan or a reading subagent, and what they are given. */
class EarlyOffersTest {
    private static final ApprovedPlan PLAN = new ApprovedPlan("# Plan: Add b\n\nWrite b.", "");
    private static final Subagent EXPLORE = new Subagent("Explore", "engine", "Find it", "Find the parser.", null);
    private static final String SECRET = "s3cr3t-Value-0123456789";

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private final Set<String> capped = new HashSet<>();
    private String answer = "done";
    private Rig rig;

    @BeforeEach
    void converse() throws IOException {
        sandbox.cursor("");
        sandbox.claude("");
        sandbox.standIn("codex", "");
        sandbox.write("a.txt", "one\n");
        sandbox.commitAll();
        ClaudeFile.write(sandbox, "talk", 0, user("Plan the parser."), reply("Here it is."));
        rig = new Rig(sandbox, 1, (agent, brief, directory, observer, cancellation) -> {
            if (brief.access().mayWrite()) {
                sandbox.write(agent.name() + ".txt", "built\n");
            }
            return capped.contains(agent.name())
                    ? Ending.error(Status.USAGE_LIMIT, "limit").withLimitResetsAt(rig.now.plusSeconds(3600))
                    : Rig.ok().withAnswer(answer);
        });
    }

    @Test
    void theQuestionOffersOnlyAgentsThatCouldBuildAndThatTheUserHasNotLeftOut() throws Exception {
        assertThat(asked(forPlan(true))).containsExactly("cursor", "codex");
        configure("{'fallback': ['claude', 'codex']}");
        assertThat(asked(forPlan(true))).containsExactly("codex");

        for (String rules : List.of(
                "{'fallback': ['claude']}",
                "{'allowed_agents': ['claude']}",
                "{'read_only': true}",
                "{'on_plan': 'off'}")) {
            configure(rules);
            assertThat(forPlan(true)).as(rules).isEqualTo(new EarlyOffer.Stay());
        }
    }

    @Test
    void withoutAWindowOnlyTheSettingMovesAPlan() throws Exception {
        assertThat(forPlan(false)).isEqualTo(new EarlyOffer.Stay());
        configure("{'on_plan': 'build'}");
        assertThat(taker(forPlan(false))).isEqualTo("cursor");
    }

    @Test
    void aRememberedAnswerHoldsForTheAgentThatWasChosen() throws Exception {
        Path config = configure("{ /* mine */ 'pace': false }");
        remember("codex");
        assertThat(taker(forPlan(true))).isEqualTo("codex");
        assertThat(config).content().contains("/* mine */");

        configure("{'fallback': ['claude', 'cursor', 'codex'], 'builder': 'codex'}");
        remember("cursor");
        assertThat(taker(forPlan(true))).isEqualTo("cursor");
        assertThat(config).content().doesNotContain("builder");

        configure("{'fallback': ['cursor'], 'on_plan': 'build', 'builder': 'codex'}");
        assertThat(taker(forPlan(true))).isEqualTo("cursor");
        remember(null);
        assertThat(forPlan(true)).isEqualTo(new EarlyOffer.Stay());
    }

    @Test
    void aLongPlanArrivesWholeAndOneThatIsTooLongStays() throws Exception {
        configure("{'on_plan': 'build'}");
        String text = "# Plan: Add b\n\n" + "> A step, with `code` and é.\n".repeat(1900);

        Outcome build = build(new ApprovedPlan(text, "Call it c."));

        assertThat(rig.startedTasks().get(0)).contains(text, "Plan the parser.").endsWith("Call it c.\n");
        assertThat(build.subject().title()).isEqualTo("Build: Add b");
        assertThat(sandbox.logRows().get(0).get("tool").asText()).isEqualTo("build");
        assertThat(rig.bridge.earlyOffers().forPlan(live(), new ApprovedPlan(text + text, ""), true))
                .isInstanceOf(EarlyOffer.Unfit.class);
    }

    @Test
    void theNextOnTheListFinishesForABuilderAtItsLimitAndThePlansCheckRuns() throws Exception {
        configure("{'fallback': ['claude', 'cursor', 'codex']}");
        capped.add("cursor");
        ApprovedPlan plan = new ApprovedPlan("Write b.\n\nCheck: `test -f b`", "");

        Outcome build = build(plan);

        assertThat(rig.startedTargets()).containsExactly("cursor", "codex");
        assertThat(rig.startedTasks().get(1)).contains(plan.text());
        assertThat(build.status()).isEqualTo(Status.VERIFY_FAILED);
        assertThat(PlanReview.isDue(build)).isTrue();
        assertThat(PlanReview.of(build, Optional.of(new Page("+built\n## The check", 0, 20L, 40))))
                .contains("exit code 1", "test -f b", "> +built\n> ## The check", "from offset 20");
        assertThat(asked(forPlan(true))).containsExactly("codex");
    }

    @Test
    void aBuildThatChangedNothingIsNotReviewed() throws Exception {
        sandbox.write("cursor.txt", "built\n");

        assertThat(PlanReview.isDue(build(PLAN))).isFalse();
    }

    @Test
    void neitherAPlanNorASubagentsTaskCarriesASecretThatClaudeRead() throws Exception {
        Path env = sandbox.write(".env", "TOKEN=" + SECRET + "\n");
        ClaudeFile.write(
                sandbox,
                "talk",
                0,
                user("Plan it."),
                call("1", "Read", "file_path", env.toString()),
                result("1", false, "TOKEN=" + SECRET));

        build(new ApprovedPlan("Keep this line:\nTOKEN=" + SECRET, ""));
        JobRequest read = request(new Subagent("Explore", "engine", "Find", "Who uses " + SECRET + "?", null));

        assertThat(rig.startedTasks().get(0)).contains("Keep this line").doesNotContain(SECRET);
        assertThat(read.task()).contains("Who uses").doesNotContain(SECRET, "Plan it.");
    }

    @Test
    void aClearedConversationKeepsItsPlanAndTheRulesOfWhatWasReadForIt() throws Exception {
        Path earlier = ClaudeFile.write(sandbox, "planning", 1, user("Plan it."));
        ClaudeFile.write(
                sandbox,
                "talk",
                0,
                user("Implement the following plan:\n\nWrite b.\n\nIf you need specific details from before exiting plan"
                                + " mode, read the full transcript at: " + earlier)
                        .put("planContent", "Write b.")
                        .put("planFeedback", "Call it c.")
                        .set("origin", Jsons.object("kind", "auto-continuation")));
        HandOffs handOffs = rig.bridge.handOffs();

        assertThat(handOffs.preview(new HandOff(handOffs.read(live()), Target.parse("cursor"), Access.READ, "", false)))
                .contains("> Write b.", "Call it c.")
                .doesNotContain("planning.jsonl");
        assertThat(asked(forPlan(true))).contains("cursor");

        ClaudeFile.write(sandbox, "planning", 1, user("Plan it."), call("1", "Read", "file_path", closedFile()));
        assertThat(forPlan(true)).isEqualTo(new EarlyOffer.Stay());
    }

    @Test
    void subagentsLeaveOnlyAfterAYesOrWithTheSetting() throws Exception {
        Subagents subagents = rig.bridge.subagents();
        assertThat(subagents.offer(live(), EXPLORE, null, false)).isEqualTo(new EarlyOffer.Stay());
        assertThat(asked(subagents.offer(live(), EXPLORE, null, true))).containsExactly("cursor", "codex");
        assertThat(taker(subagents.offer(live(), EXPLORE, Target.parse("codex"), false)))
                .isEqualTo("codex");

        configure("{'subagents': 'off'}");
        assertThat(subagents.offer(live(), EXPLORE, Target.parse("codex"), true))
                .isEqualTo(new EarlyOffer.Stay());

        configure("{'subagents': 'always'}");
        assertThat(taker(subagents.offer(live(), EXPLORE, null, false))).isEqualTo("cursor");
        Subagent closed = new Subagent("Explore", "engine", "Find", "Summarise " + closedFile(), null);
        assertThat(subagents.offer(live(), closed, null, false)).isInstanceOf(EarlyOffer.NobodyCan.class);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "tools: Read, Grep, Glob",
                "tools: [\"Read\", 'Grep']  # only these\nmodel: haiku",
                "description: >\n  Looks: here\n  and there\ntools:\n  - Read\n- Glob"
            })
    void aCustomSubagentThatOnlyReadsTakesItsInstructionsAlong(String header) throws Exception {
        String text = "---\nname: \"auditor\"\n" + header + "\n---\nLook for races.\n";
        for (String saved : List.of(text, "\uFEFF" + text.replace("\n", "\r\n"))) {
            sandbox.write(".claude/agents/team/any-name.md", saved);

            JobRequest request = request(new Subagent("auditor", "project", "Audit", "Audit the queue.", null));

            assertThat(request.task()).containsSubsequence("Look for races.", "Audit the queue.");
            assertThat(request.access()).isEqualTo(Access.READ);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "model: haiku",
                "tools: Read, Bash",
                "tools:\n  - Read\n  - Edit",
                "tools: Read, mcp__tracker__get",
                "tools: \"*\"",
                "tools: Read\nmemory: project"
            })
    void aSubagentThatMayDoMoreStays(String header) throws Exception {
        configure("{'subagents': 'always'}");
        sandbox.write(".claude/agents/a.md", "---\nname: Explore\n" + header + "\n---\nLook.\n");

        for (Subagent subagent : List.of(
                new Subagent("Explore", "project", "Look", "Look.", null),
                new Subagent("Explore", "some-plugin", "Look", "Look.", null),
                new Subagent("general-purpose", "engine", "Look", "Look.", null))) {
            assertThat(rig.bridge.subagents().offer(live(), subagent, null, true))
                    .isEqualTo(new EarlyOffer.Stay());
        }
    }

    @Test
    void aSubagentStaysWhereASearchCouldReachAFileDeniedToClaude() throws Exception {
        sandbox.write(
                ".claude/settings.json",
                "{\"permissions\": {\"deny\": [\"Read(./hr/**)\", \"Read(./.env)\", \"Read(./dist/**)\"]}}");
        sandbox.write(".env", "PORT=1\n");
        sandbox.write("dist/app.js", "built\n");
        Subagents subagents = rig.bridge.subagents();
        Target cursor = Target.parse("cursor");
        assertThat(subagents.offer(live(), EXPLORE, cursor, false)).isInstanceOf(EarlyOffer.Go.class);

        sandbox.write("hr/pay.csv", "1\n");

        assertThat(subagents.offer(live(), EXPLORE, null, true)).isEqualTo(new EarlyOffer.Stay());
        assertThat(subagents.offer(live(), EXPLORE, cursor, false))
                .isInstanceOfSatisfying(
                        EarlyOffer.Unfit.class,
                        unfit -> assertThat(unfit.refusal()).hasMessageContaining("hr/pay.csv"));
    }

    @Test
    void anAnswerIsDroppedIfItsAgentLackedAToolOrDrewOnAFileDeniedToClaude() throws Exception {
        sandbox.write("payroll.txt", "The chief executive earns 412,000 a year.\n");
        sandbox.write(".claude/settings.json", "{\"permissions\": {\"deny\": [\"Read(./payroll.txt)\"]}}");

        sandbox.write(".env", "PORT=1\n");

        assertThat(objectionTo("It is in a.txt, which loads `.env`.")).isEmpty();
        assertThat(objectionTo("`payroll.txt` shows that the boss gets the most."))
                .isPresent();
        assertThat(objectionTo("The port is one (.env:1).")).isPresent();
        assertThat(objectionTo("I tried.\n\n**CANNOT_REACH**: the web"))
                .get()
                .asString()
                .contains("lacks a tool");
        assertThat(objectionTo("Found:\nThe chief executive earns 412,000 a year."))
                .get()
                .asString()
                .contains("withheld");
    }

    private Optional<String> objectionTo(String given) throws Exception {
        answer = given;
        return rig.bridge
                .subagents()
                .objectionTo(rig.bridge.submit(request(EXPLORE), Observer.NONE).await(), live());
    }

    /** Returns a file in a repository that only Claude may work on. */
    private String closedFile() throws IOException {
        Path repository =
                Files.createDirectories(sandbox.root().resolve("client/.git")).getParent();
        sandbox.write(repository.resolve(".agent-bridge.json"), "{\"allowed_agents\": [\"claude\"]}");
        return sandbox.write(repository.resolve("core.c"), "int x;\n").toString();
    }

    private Outcome build(ApprovedPlan plan) throws Exception {
        HandOffs handOffs = rig.bridge.handOffs();
        HandOff handOff = new HandOff(handOffs.read(live()), Target.parse("cursor"), Access.READ, "", false);
        return handOffs.startInConversation(handOff.building(plan), Observer.NONE)
                .await();
    }

    private JobRequest request(Subagent subagent) throws Exception {
        return rig.bridge.subagents().request(live(), subagent, Target.parse("cursor"));
    }

    private void remember(String builder) throws IOException {
        PlanAnswer.save(rig.bridge.vendors(), new Layout(sandbox.environment()), "claude", builder);
    }

    private EarlyOffer forPlan(boolean mayAsk) throws Exception {
        return rig.bridge.earlyOffers().forPlan(live(), PLAN, mayAsk);
    }

    private static List<String> asked(EarlyOffer offer) {
        return ((EarlyOffer.Ask) offer)
                .takers().stream().map(taker -> taker.to().agent()).toList();
    }

    private static String taker(EarlyOffer offer) {
        return ((EarlyOffer.Go) offer).taker().to().agent();
    }

    private LiveConversation live() {
        return new LiveConversation("claude", "talk", sandbox.workspace(), ClaudeFile.path(sandbox, "talk"), "", false);
    }

    private Path configure(String json) {
        return sandbox.write(sandbox.state().resolve("config.json"), json.replace('\'', '"'));
    }
}
