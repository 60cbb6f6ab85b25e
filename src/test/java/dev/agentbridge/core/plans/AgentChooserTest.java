package dev.agentbridge.core.plans;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.agentbridge.Wiring;
import dev.agentbridge.agents.Agents;
import dev.agentbridge.agents.Vendors;
import dev.agentbridge.config.Environment;
import dev.agentbridge.config.RulesFiles;
import dev.agentbridge.core.Rig;
import dev.agentbridge.core.admit.Admitted;
import dev.agentbridge.core.admit.DataRules;
import dev.agentbridge.core.admit.Directories;
import dev.agentbridge.core.admit.Disclosures;
import dev.agentbridge.core.admit.EarlierWorkFinder;
import dev.agentbridge.core.admit.Policy;
import dev.agentbridge.core.job.Jobs;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.Account;
import dev.agentbridge.model.ActiveLimit;
import dev.agentbridge.model.AgentOptions;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.CapUse;
import dev.agentbridge.model.JobRequest;
import dev.agentbridge.model.JobRequestBuilder;
import dev.agentbridge.model.Session;
import dev.agentbridge.model.Target;
import dev.agentbridge.process.ProcessRunner;
import dev.agentbridge.secret.Redaction;
import dev.agentbridge.store.LimitStore;
import dev.agentbridge.store.SessionStore;
import dev.agentbridge.testing.Sandbox;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class AgentChooserTest {
    private static final Target CURSOR = Target.parse("cursor");
    private static final Target CLAUDE = Target.parse("claude");
    private static final Target CODEX = Target.parse("codex");

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private Policy policy;
    private Roster roster;
    private AgentChooser chooser;

    @Test
    void theFallbackListHasEachAgentAndModelOnceAndNotTheJobsOwn() {
        assemble(
                "{'default_model': {'cursor': 'big'}, 'fallback': ['cursor:big', 'claude', 'cursor:small', 'cursor', 'claude']}");

        assertThat(chooser.fallbacksOf(admit(Rig.request("a"))))
                .map(Target::toString)
                .containsExactly("claude", "cursor:small");
    }

    @Test
    void eachAgentThatIsPassedOverHasItsReasonAndTheRestAreNotLookedAt() throws IOException {
        sandbox.cursor("");
        sandbox.claude("");
        assemble("{'allowed_agents': ['cursor', 'claude', 'codex']}");
        Instant later = Instant.now().plusSeconds(600);
        limits("claude").saveCaps(List.of(new CapUse("five_hour", 1, later)), Instant.now());
        limits("cursor").save(new ActiveLimit(Target.parse("cursor:a"), later, null, false));
        List<Target> list = Stream.of("agent-local", "codex", "claude", "cursor:a", "cursor:-x", "cursor:b", "nobody")
                .map(Target::parse)
                .toList();

        Choice choice = chooser.successorOf(admit(Rig.request("a")), list, false);

        assertThat(choice.passedOver())
                .map(out -> out.obstacle().getClass().getSimpleName())
                .containsExactly("Refused", "NotInstalled", "CapUsedUp", "AtLimit", "Refused");
        assertThat(choice.chosen().orElseThrow().admitted().brief().target()).hasToString("cursor:b");
    }

    @Test
    void anotherVendorGetsNeitherTheSessionNorTheTuningOfTheFirst() throws IOException {
        sandbox.cursor("");
        sandbox.claude("");
        assemble("{}");
        new SessionStore(sandbox.state())
                .save(new Session(
                        "s",
                        Account.usual("claude"),
                        sandbox.workspace(),
                        null,
                        null,
                        Instant.EPOCH,
                        Instant.EPOCH,
                        1,
                        0,
                        null,
                        List.of(),
                        Session.Place.UNKNOWN));
        Admitted job = admit(Rig.request("a")
                .agent("claude")
                .sessionId("s")
                .options(AgentOptions.builder().effort("high").build()));

        assertThat(briefOf(job, Target.parse("claude:haiku")))
                .extracting(Brief::sessionId, brief -> brief.options().effort())
                .containsExactly("s", "high");
        assertThat(briefOf(job, CURSOR))
                .extracting(Brief::sessionId, brief -> brief.options().effort())
                .containsOnlyNulls();
    }

    @Test
    void aSuccessorGetsNoMoreRightsThanTheUserGave() {
        sandbox.cursor("");
        sandbox.set("CODEX_CLI_PATH", sandbox.bin().resolve("cursor-agent"));
        assemble("{}");
        Admitted edits = admit(Rig.request("a").agent("claude").access(Access.EDIT));

        assertThat(chooser.successorOf(edits, List.of(CURSOR), true)
                        .passedOver()
                        .get(0)
                        .obstacle())
                .isEqualTo(new Obstacle.CannotAskBeforeEdits());
        assertThat(chooser.successorOf(edits, List.of(CODEX), false)
                        .passedOver()
                        .get(0)
                        .obstacle())
                .isEqualTo(new Obstacle.WouldRunCommands());
        assertThat(chooser.successorOf(edits, List.of(CURSOR), false).chosen()).isPresent();
    }

    @Test
    void aConversationGoesToTheListAloneOrWithNoListToTheUsualAgentOrTheOnlyOther() {
        sandbox.cursor("");
        sandbox.claude("");
        sandbox.set("CODEX_CLI_PATH", sandbox.bin().resolve("claude"));
        assemble("{'fallback': ['claude:haiku', 'codex']}");
        assertThat(roster.forAnother("claude")).containsExactly(CODEX);
        assertThat(roster.forStandingOrder("claude")).containsExactly(CODEX);
        assertThat(roster.forQuestion("claude")).containsExactly(CODEX, CURSOR);

        assemble("{'fallback': ['claude']}");
        assertThat(roster.forAnother("claude")).isEmpty();
        assertThat(roster.forStandingOrder("claude")).isEmpty();
        assertThat(roster.reviewers("claude", rules())).containsExactly(CLAUDE);

        assemble("{}");
        assertThat(roster.forAnother("claude")).containsExactly(CURSOR);
        assertThat(roster.forStandingOrder("claude")).containsExactly(CURSOR);

        sandbox.set("CURSOR_AGENT_BIN", sandbox.bin().resolve("missing"));
        assemble("{}");
        assertThat(roster.forAnother("claude")).containsExactly(CODEX);
        assertThat(roster.forStandingOrder("claude")).doesNotContain(CODEX);
        assertThat(roster.forStandingOrder("codex")).isEmpty();
    }

    @Test
    void aTakerGetsTheFirstAccessThatItMayHaveAndARuleIsNamedBeforeAMissingCli() {
        sandbox.cursor("");
        assemble("{'read_only': true}");
        JobRequest work = Rig.request("a").build();

        Choice either = chooser.takerAmong(
                List.of(CURSOR), new AgentChooser.Work(work, List.of(Access.FULL, Access.READ), null));
        Choice writeOnly = chooser.takerAmong(List.of(CLAUDE), new AgentChooser.Work(work, List.of(Access.FULL), null));

        assertThat(either.chosen().orElseThrow().admitted().brief().access()).isEqualTo(Access.READ);
        assertThat(ObstacleText.inFull(writeOnly.passedOver().get(0).obstacle()))
                .contains("read_only");
    }

    @Test
    void theUsualReviewersAreThoseInstalledAndAllowedEvenAtALimitOrElseAll() throws IOException {
        assemble("{}");
        assertThat(roster.reviewers(null, rules())).containsExactly(CURSOR, CLAUDE);

        sandbox.claude("");
        assemble("{}");
        limits("claude").save(new ActiveLimit(CLAUDE, Instant.now().plusSeconds(600), null, false));
        assertThat(roster.reviewers(null, rules())).containsExactly(CLAUDE);

        sandbox.cursor("");
        assemble("{'allowed_agents': ['cursor']}");
        assertThat(roster.reviewers(null, rules())).containsExactly(CURSOR);
    }

    @Test
    void withNoListAndNoUsualReviewerTheUserIsToldHowToChooseTheAgentThatTheyHave() {
        sandbox.claude("");
        sandbox.set("CODEX_CLI_PATH", sandbox.bin().resolve("claude"));
        sandbox.set("CLAUDE_CLI_PATH", sandbox.bin().resolve("missing"));
        assemble("{}");

        assertThatThrownBy(() -> roster.reviewers(null, rules()))
                .hasMessageContainingAll("Name codex as the reviewer", "install --agents codex");

        assemble("{'allowed_agents': ['cursor', 'claude']}");
        assertThat(roster.reviewers(null, rules())).containsExactly(CURSOR, CLAUDE);
    }

    @Test
    void withAListTheReviewersAreItsVendorsAndTheHost() {
        sandbox.cursor("");
        sandbox.claude("");
        sandbox.set("CODEX_CLI_PATH", sandbox.bin().resolve("claude"));
        assemble("{'fallback': ['codex:big', 'codex:small']}");

        assertThat(roster.reviewers(null, rules())).map(Target::toString).containsExactly("codex:big");
        assertThat(roster.reviewers("claude", rules())).map(Target::toString).containsExactly("codex:big", "claude");
    }

    @Test
    void oneAccountsLimitDoesNotStopAnother() throws IOException {
        sandbox.claude("");
        Path work = sandbox.root().resolve("work");
        new LimitStore(sandbox.state(), new Account("claude", work))
                .save(new ActiveLimit(CLAUDE, Instant.now().plusSeconds(600), null, false));

        assemble("{}");
        assertThat(chooser.successorOf(admit(Rig.request("a")), List.of(CLAUDE), false)
                        .chosen())
                .isPresent();

        sandbox.set("CLAUDE_CONFIG_DIR", work);
        assemble("{}");
        assertThat(chooser.successorOf(admit(Rig.request("a")), List.of(CLAUDE), false)
                        .passedOver()
                        .get(0)
                        .obstacle())
                .isInstanceOf(Obstacle.AtLimit.class);
    }

    /** No request here continues a job, so the policy needs no way to look one up. */
    private void assemble(String config) {
        sandbox.write(sandbox.state().resolve("config.json"), config.replace('\'', '"'));
        Environment environment = sandbox.environment();
        Vendors vendors = new Vendors(Wiring.VENDORS);
        Agents agents = new Agents(vendors, environment, new ProcessRunner(environment));
        RulesFiles rulesFiles = vendors.rulesFiles(environment);
        Directories directories = new Directories(environment);
        policy = new Policy(
                environment,
                rulesFiles,
                agents,
                directories,
                new EarlierWorkFinder(new SessionStore(sandbox.state()), noJobs(environment), null, directories),
                new Disclosures(environment, agents, rulesFiles, Redaction.KEYS_ONLY));
        roster = new Roster(agents, rulesFiles);
        chooser = new AgentChooser(policy, agents, new Quotas(agents, environment), roster, environment.clock());
    }

    private static Jobs noJobs(Environment environment) {
        return new Jobs(null, null, Redaction.KEYS_ONLY, null, null, null, environment);
    }

    private Admitted admit(JobRequestBuilder request) {
        return policy.admit(request.build()).await();
    }

    private Brief briefOf(Admitted job, Target successor) {
        return chooser.successorOf(job, List.of(successor), false)
                .chosen()
                .orElseThrow()
                .admitted()
                .brief();
    }

    private DataRules rules() {
        return policy.rulesFor(sandbox.workspace());
    }

    private LimitStore limits(String vendor) {
        return new LimitStore(sandbox.state(), Account.usual(vendor));
    }
}
