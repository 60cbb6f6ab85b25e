package dev.agentbridge.core.plans;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.config.Environment;
import dev.agentbridge.core.Rig;
import dev.agentbridge.core.job.Receipt;
import dev.agentbridge.disk.PrivateFiles;
import dev.agentbridge.model.AgentEvent;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.JobRequestBuilder;
import dev.agentbridge.model.Observer;
import dev.agentbridge.model.Outcome;
import dev.agentbridge.model.Review;
import dev.agentbridge.model.Session;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.Vocabulary;
import dev.agentbridge.store.SessionStore;
import dev.agentbridge.testing.Sandbox;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AccountsTest {
    private static final String ACCOUNTS = """
            'accounts': {
              'claude@work': {'home': '~/.claude-work/', 'folders': ['WORKSPACE/work']},
              'claude@client': {'home': '~/.claude-client', 'folders': ['WORKSPACE/work/client']},
              'claude@own': {'home': '~/.claude'}}""";

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    /** The variables of the CLI that each attempt would have started. */
    private final List<Environment> logins = new CopyOnWriteArrayList<>();

    private final Set<String> capped = new HashSet<>();

    @BeforeEach
    void listAccounts() {
        sandbox.claude("");
        sandbox.cursor("");
        Stream.of("work/client/deep", "workshop").forEach(folder -> sandbox.write(folder + "/a.txt", "a"));
        Stream.of(".claude-work", ".claude-client", ".claude-other")
                .forEach(home -> sandbox.write(sandbox.home().resolve(home + "/a"), ""));
        configure("");
    }

    @ParameterizedTest
    @CsvSource({"work, , work", "workshop, client, client", "workshop, nobody, ''"})
    void theRowOfARefusedCallNamesItsAccount(String folder, String named, String logged) throws InterruptedException {
        new Rig(sandbox)
                .submit(Rig.request("Read")
                        .agent("claude")
                        .account(named)
                        .directory(sandbox.workspace().resolve(folder))
                        .sessionId("unknown"))
                .await();

        assertThat(sandbox.logRows()).singleElement().satisfies(row -> {
            assertThat(row.get("status").asText()).isEqualTo("refused");
            assertThat(row.path("account").asText()).isEqualTo(logged);
        });
    }

    @ParameterizedTest
    @CsvSource({
        "work/client/deep, , , claude@client",
        "work, , , claude@work",
        "workshop, , , claude@own",
        "work, client, , claude@client",
        "work, , .claude-client, claude@work",
        "workshop, , .claude-client, claude@client",
        "workshop, , .claude-other, claude",
        "workshop, own, .claude-other, claude@own"
    })
    void thePersonChoosesAndThenTheNearestFolderAndThenTheHost(
            String folder, String named, String hostsHome, String expected) throws InterruptedException {
        if (hostsHome != null) {
            sandbox.set("CLAUDE_CONFIG_DIR", sandbox.home().resolve(hostsHome));
        }
        Outcome job = rig().submit(claudeIn(folder).account(named)).await();

        assertThat(Receipt.of(job)).contains("agent: " + expected + ",");
        String home = Map.of(
                        "claude@client", "/.claude-client", "claude@work", "/.claude-work/", "claude", "/.claude-other")
                .get(expected);
        assertThat(logins.get(0).variables().get("CLAUDE_CONFIG_DIR"))
                .isEqualTo(home == null ? null : sandbox.home() + home);
    }

    @Test
    void nothingInheritedFromAnotherLoginTakesThePlaceOfTheAccountsOwn() throws InterruptedException {
        sandbox.write(
                sandbox.home().resolve(".claude/settings.json"),
                "{\"env\": {\"ANTHROPIC_BASE_URL\": \"http://own.invalid\"}}");
        sandbox.set("ANTHROPIC_BASE_URL", "http://own.invalid")
                .set("CLAUDE_CODE_OAUTH_TOKEN", "own")
                .set("ANTHROPIC_API_KEY", "own")
                .set("CLAUDE_BRIDGE_USE_API_KEY", 1);

        rig().submit(claudeIn("work")).await();

        assertThat(logins.get(0).variables())
                .doesNotContainKeys("ANTHROPIC_BASE_URL", "CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_BRIDGE_USE_API_KEY");
    }

    @Test
    void aLimitStopsOnlyItsAccountAndWorkNeverMovesToAnotherOfTheSameVendor() throws InterruptedException, IOException {
        configure(", 'fallback': ['claude@work', 'claude@own', 'cursor']");
        capped.addAll(List.of("claude@work", "cursor"));
        Rig rig = rig();

        Outcome atWork = rig.submit(claudeIn("workshop").account("work")).await();
        Outcome automatic = rig.submit(claudeIn("workshop").agent("auto")).await();
        Outcome own = rig.submit(claudeIn("workshop")).await();

        assertThat(rig.startedTargets()).containsExactly("claude@work", "cursor", "claude@own");
        assertThat(Receipt.of(atWork))
                .contains("handed over: claude@work", "claude@own was passed over: work never moves");
        assertThat(automatic.status()).isEqualTo(Status.USAGE_LIMIT);
        assertThat(own.status()).isEqualTo(Status.OK);
        assertThat(rig.bridge.stats(Instant.EPOCH, ZoneOffset.UTC).byAgent().keySet())
                .containsExactly("claude@own", "claude@work", "cursor");
    }

    @Test
    void anAccountOnTheListGivesWayToTheFoldersAndToThatOfTheEarlierJob() throws InterruptedException {
        configure(", 'fallback': ['cursor', 'claude@own']");
        capped.add("cursor");
        Rig rig = rig();

        rig.submit(claudeIn("work").agent("cursor")).await();
        rig.submit(claudeIn("work").agent("auto")).await();
        Outcome named = rig.submit(claudeIn("workshop").account("client")).await();
        rig.submit(claudeIn("workshop").agent("auto").continueFrom(named.jobId()))
                .await();
        Outcome review = rig.bridge
                .secondOpinion(
                        new Review(
                                "review",
                                "Good?",
                                List.of(),
                                null,
                                sandbox.workspace().resolve("work"),
                                null,
                                Vocabulary.TOOLS),
                        Observer.NONE)
                .await();

        assertThat(rig.startedTargets())
                .containsExactly(
                        "cursor", "claude@work", "claude@work", "claude@client", "claude@client", "claude@work");
        assertThat(review.ending().answer()).contains("## claude@work");
    }

    @Test
    void aLinkedWorkTreeRunsOnTheAccountOfItsRepository() throws InterruptedException {
        Path entry = sandbox.workspace().resolve("work/.git/worktrees/side");
        Path link = sandbox.write("side/.git", "gitdir: " + entry);
        sandbox.write(entry.resolve("gitdir"), link.toString());
        Rig rig = rig();

        rig.submit(claudeIn("side")).await();

        assertThat(rig.startedTargets()).containsExactly("claude@work");
    }

    @Test
    void aSessionFromBeforeAccountsStaysOnTheInheritedLogin() throws InterruptedException, IOException {
        Rig rig = rig();
        rig.submit(claudeIn("work").account("own")).await();
        SessionStore sessions = new SessionStore(sandbox.state());
        sessions.save(sessions.find("s").orElseThrow().withPlace(Session.Place.UNKNOWN));

        rig.submit(claudeIn("work").sessionId("s")).await();

        assertThat(rig.startedTargets()).containsExactly("claude@own", "claude@own");
    }

    @Test
    void aSessionAndAContinuedJobKeepTheirAccount() throws InterruptedException {
        Rig rig = rig();
        Outcome first = rig.submit(claudeIn("work").account("own")).await();

        rig.submit(claudeIn("work").sessionId("s")).await();
        rig.submit(claudeIn("work").continueFrom(first.jobId())).await();
        Outcome moved =
                rig.submit(claudeIn("work").sessionId("s").account("work")).await();

        assertThat(rig.startedTargets()).containsExactly("claude@own", "claude@own", "claude@own");
        assertThat(moved.ending().error()).contains("belongs to claude@own", "claude@work");
    }

    @Test
    void aMissingHomeOrAnUnknownAccountRefusesTheCall() throws InterruptedException, IOException {
        configure(", 'fallback': ['claude@own', 'cursor']");
        PrivateFiles.deleteTree(sandbox.home().resolve(".claude-work"));
        Rig rig = rig();

        assertThat(rig.submit(claudeIn("work")).await().ending().error())
                .contains("is missing", "CLAUDE_CONFIG_DIR=" + sandbox.home() + "/.claude-work/ claude auth login");
        assertThat(rig.submit(claudeIn("work").account("wrok")).await().ending().error())
                .contains("no account \"claude@wrok\"", "claude@work");
        assertThat(rig.submit(Rig.request("a").account("work")).await().ending().error())
                .contains("only one login");
        assertThat(rig.started).isEmpty();
    }

    @Test
    void whatTheAccountsOwnSettingsDenyIsWithheldFromIt() throws InterruptedException {
        sandbox.write(
                sandbox.home().resolve(".claude-work/settings.json"),
                "{\"permissions\": {\"deny\": [\"Read(**/a.txt)\"]}}");
        sandbox.write("work/a.txt", "the salaries");
        Rig rig = rig();

        rig.submit(claudeIn("work").files(List.of("a.txt")).account("own")).await();
        rig.submit(claudeIn("work").files(List.of("a.txt"))).await();

        assertThat(rig.started.get(0).toString()).contains("the salaries");
        assertThat(rig.started.stream().skip(1).toList().toString()).doesNotContain("the salaries");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "'accounts': {'claude': {'home': '~/a'}} | not an account's name",
                "'accounts': {'cursor@work': {'home': '~/a'}} | only one login",
                "'accounts': {'claude@work': {'folders': ['~/a']}} | needs a \"home\"",
                "'accounts': {'claude@work': {'home': 'a'}} | must be absolute",
                "'accounts': {'claude@work': {'home': '~/a', 'folder': []}} | the keys are home and folders",
                "'accounts': {'claude@a': {'home': '~/a'}, 'claude@b': {'home': '~/a/'}} | the same home",
                "'accounts': {'claude@a': {'home': '~/a'}, 'Claude@A': {'home': '~/b'}} | listed twice",
                "'accounts': {'codex@a': {'home': '~/a', 'folders': ['~/w']}, 'codex@b': {'home': '~/b', 'folders': ['~/w']}} | both list the folder",
                "'fallback': ['claude@work'] | not in \"accounts\"",
                "'accounts': {'claude@a': {'home': '~/a', 'folders': ['~/work/*']}} | is a pattern",
                "'reserve': 100 | from 0 to 99",
                "'reserve': 0.1 | from 0 to 99"
            })
    void settingsThatLeaveTheLoginInDoubtRefuseCalls(String settings, String cause) throws InterruptedException {
        sandbox.write(sandbox.state().resolve("config.json"), "{" + settings.replace('\'', '"') + "}");

        assertThat(rig().submit(claudeIn("work")).await().ending().error()).contains("config.json, line 1", cause);
    }

    private JobRequestBuilder claudeIn(String folder) {
        return Rig.request("Go.").agent("claude").directory(sandbox.workspace().resolve(folder));
    }

    private void configure(String more) {
        sandbox.write(
                sandbox.state().resolve("config.json"),
                ("{" + ACCOUNTS + more + "}")
                        .replace('\'', '"')
                        .replace("WORKSPACE", sandbox.workspace().toString()));
    }

    private Rig rig() {
        return new Rig(sandbox, 1, (agent, brief, directory, observer, cancellation) -> {
            logins.add(agent.cli().environment());
            if (capped.contains(agent.account().label())) {
                return Ending.error(Status.USAGE_LIMIT, "limit");
            }
            observer.on(new AgentEvent.Started("s", null));
            return Rig.ok().withSessionId("s");
        });
    }
}
