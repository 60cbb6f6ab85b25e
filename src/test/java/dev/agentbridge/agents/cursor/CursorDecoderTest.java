package dev.agentbridge.agents.cursor;

import static dev.agentbridge.testing.CursorStream.delta;
import static dev.agentbridge.testing.CursorStream.event;
import static dev.agentbridge.testing.CursorStream.init;
import static dev.agentbridge.testing.CursorStream.message;
import static dev.agentbridge.testing.CursorStream.result;
import static dev.agentbridge.testing.CursorStream.toolCompleted;
import static dev.agentbridge.testing.CursorStream.toolStarted;
import static dev.agentbridge.testing.Jsons.object;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.agents.Agent;
import dev.agentbridge.agents.Replay;
import dev.agentbridge.agents.Trial;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.AgentEvent;
import dev.agentbridge.model.AgentEvent.Progress;
import dev.agentbridge.model.AgentEvent.Todo;
import dev.agentbridge.model.AgentEvent.ToolFinished;
import dev.agentbridge.model.AgentOptions;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.BriefBuilder;
import dev.agentbridge.model.Ending;
import dev.agentbridge.model.Status;
import dev.agentbridge.model.ToolCall;
import dev.agentbridge.testing.Sandbox;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class CursorDecoderTest {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private Agent cursor;
    private Agent local;

    @BeforeEach
    void install() {
        sandbox.cursor("");
        sandbox.standIn("agent-local", "");
        cursor = new Trial(sandbox, Cursor.VENDOR).agent();
        local = new Trial(sandbox, AgentLocal.VENDOR).agent();
    }

    @Test
    void thePlanIsTheAnswerAndTheNarrationIsNot() {
        JsonNode plan = object("plan", "# Plan", "toolCallId", "p");
        Replay replay = replay(
                Access.READ,
                beforeTool("I'll make a plan."),
                toolStarted("p", "createPlanToolCall", plan),
                event("interaction_query", "query", object("createPlanRequestQuery", object("args", plan))),
                toolCompleted("p", "createPlanToolCall", plan, object("success", object())),
                message("Shall I go on?"),
                result("I'll make a plan.Shall I go on?"));

        assertThat(replay.ending().answer()).isEqualTo("# Plan\n\nShall I go on?");
        assertThat(replay.text()).isEqualTo("|I'll make a plan.|# Plan|Shall I go on?");
    }

    @Test
    void aReadOnlyRunFailsAtAnyChange() {
        List<ObjectNode> changes = List.of(
                event("interaction_query", "subtype", "request", "query_type", "switchModeRequestQuery"),
                toolStarted("1", "editToolCall", object("path", "a")),
                toolStarted("1", "writeToolCall", object("path", "a")),
                toolCompleted("1", "deleteToolCall", object("path", "a"), object("success", object())));
        for (ObjectNode change : changes) {
            Ending stopped = replay(Access.READ, message("Before."), change, message("After."), result("x"))
                    .ending();
            assertThat(stopped.error()).contains("read-only");
            assertThat(stopped.answer()).isEqualTo("Before.");
            assertThat(replay(Access.EDIT, change, result("x")).ending().status())
                    .isEqualTo(Status.OK);
        }
    }

    @Test
    void aRejectedCommandIsNamedThoughTheRunSucceeds() {
        Ending ending = replay(
                        Access.EDIT,
                        toolCompleted(
                                "1", "shellToolCall", object("command", "mvn test"), object("rejected", object())),
                        result("Done."))
                .ending();

        assertThat(ending.status()).isEqualTo(Status.OK);
        assertThat(ending.denied()).containsExactly("Shell mvn test");
    }

    @Test
    void repeatedDeltasStayAndRepeatedMessagesGo() {
        Replay replay = streamed(
                cursor,
                List.of(
                        delta("ha"),
                        delta("ha"),
                        beforeTool("haha"),
                        toolStarted("1", "lsToolCall", object()),
                        delta("!"),
                        message("!"),
                        result("haha!")));

        assertThat(replay.text()).isEqualTo("|haha|!");
        assertThat(replay.ending().answer()).isEqualTo("!");
    }

    @Test
    void aBuildThatIgnoresTheStreamingFlagOrStreamsWithoutItIsReadOnce() {
        assertThat(streamed(cursor, List.of(message("ab"), result("ab"))).text())
                .isEqualTo("|ab");

        Replay unasked = replay(Access.READ, delta("a"), delta("b"), message("ab"), result("ab"));
        assertThat(unasked.text()).isEqualTo("|ab");
        assertThat(unasked.ending().answer()).isEqualTo("ab");
    }

    @Test
    void theResultIsTheAnswerOnlyWhenItIsNoRepeatOfTheMessages() {
        assertThat(replay(Access.READ, beforeTool("Looking."), message("Found."), result("Looking.Found."))
                        .ending()
                        .answer())
                .isEqualTo("Found.");
        assertThat(replay(Access.READ, beforeTool("Looking."), result("Found.")).text())
                .isEqualTo("|Looking.|Found.");
        assertThat(inDeltas(local, "<think>x</think>", new Random(1)).thoughts())
                .isEqualTo("x");
    }

    @Test
    void pairsCallsThatFinishOutOfOrder() {
        ObjectNode siblingsFirst =
                object("toolCallId", "x", "startedAtMs", "1", "editToolCall", object("args", object("path", "a.txt")));
        JsonNode edited = object("success", object("beforeFullFileContent", "old", "afterFullFileContent", "new"));
        Replay replay = replay(
                Access.FULL,
                event("thinking", "subtype", "delta", "text", "Hmm."),
                event("tool_call", "subtype", "started", "call_id", "call\nfc", "tool_call", siblingsFirst),
                toolStarted("2", "teleportToolCall", object()),
                toolCompleted("2", "teleportToolCall", null, object("error", object("error", "No route"))),
                toolCompleted("call\nfc", "editToolCall", object("path", "a.txt"), edited));

        assertThat(replay.thoughts()).isEqualTo("Hmm.");
        assertThat(replay.events(AgentEvent.ToolStarted.class)).hasSize(2);
        assertThat(replay.events(ToolFinished.class))
                .containsExactly(
                        new ToolFinished(
                                new ToolCall("2", ToolCall.Kind.OTHER, "Teleport", null, null),
                                ToolCall.Result.FAILED,
                                "No route"),
                        new ToolFinished(
                                new ToolCall(
                                        "call\nfc",
                                        ToolCall.Kind.EDIT,
                                        "Edit a.txt",
                                        "a.txt",
                                        new ToolCall.Edit("old", "new")),
                                ToolCall.Result.OK,
                                ""));
    }

    @Test
    void reportsWholeTodoLists() {
        Replay replay = replay(
                Access.READ,
                toolStarted(
                        "1",
                        "updateTodosToolCall",
                        object(
                                "todos",
                                List.of(
                                        object("id", "a", "content", "Read", "status", "TODO_STATUS_IN_PROGRESS"),
                                        object("id", "b", "content", "Write")))),
                toolStarted(
                        "2",
                        "updateTodosToolCall",
                        object("merge", true, "todos", List.of(object("id", "a", "status", "TODO_STATUS_COMPLETED")))));

        assertThat(replay.events(AgentEvent.Todos.class).get(1).items())
                .containsExactly(new Todo("Read", Progress.COMPLETED), new Todo("Write", Progress.PENDING));
    }

    @Test
    void aPlanNoticeOrAnErrorFlagIsNoSuccess() {
        for (String notice : List.of("Upgrade your plan to continue", "\n\nAdd a payment method to continue.")) {
            Ending ending = replay(Access.READ, beforeTool("Half."), message(notice), result(notice))
                    .ending();
            assertThat(ending.status()).isEqualTo(Status.USAGE_LIMIT);
            assertThat(ending.answer()).isEqualTo("Half.");
        }
        assertThat(replay(Access.READ, result("Boom").put("is_error", true))
                        .ending()
                        .error())
                .contains("Boom");
    }

    @Test
    void anErrorThatEndsTheLastMessageIsNoAnswerUnlessItIsQuoted() {
        String stalled = "Error: RetriableError: Connection stalled";
        String partial = "I looked at the file and ".repeat(300).strip();
        Ending cut = endingOf(partial + "\n\n" + stalled);
        assertThat(cut.status()).isEqualTo(Status.FAILED);
        assertThat(cut.answer()).isEqualTo(partial);
        assertThat(cut.error()).contains(stalled).doesNotContain("I looked");
        assertThat(endingOf("Error: RetriableError: [unavailable] x\n    at foo (a.js:1)")
                        .status())
                .isEqualTo(Status.FAILED);
        assertThat(endingOf("ActionRequiredError: Weekly usage limit reached. It resets in 5 days.")
                        .status())
                .isEqualTo(Status.USAGE_LIMIT);
        for (String answer : List.of(
                "The log ends with:\n\n" + stalled,
                "Found it.\n\n```\n\n" + stalled + "\n```",
                stalled + "\n\nThat line means a proxy dropped the stream.",
                "ConnectError: Fatal.\n\nRetriableError: Worth another try.",
                "ActionRequiredError: is how it reports a usage limit reached.")) {
            assertThat(endingOf(answer).status()).as(answer).isEqualTo(Status.OK);
            assertThat(endingOf(answer).answer()).isEqualTo(answer);
        }
    }

    @Test
    void aPlanNoticeIsNeverStreamedButAnAnswerThatStartsLikeOneIs() {
        Random random = new Random(9);
        assertThat(inDeltas(cursor, "Upgrade your plan to continue", random).text())
                .isEmpty();
        assertThat(inDeltas(cursor, "Upgrade your plan", random).text()).isEqualTo("|Upgrade your plan");
        assertThat(inDeltas(cursor, "Add a payment form", random).text()).isEqualTo("|Add a payment form");
    }

    @Test
    void saysWhenAResumedChatCameBackAsANewOne() {
        Ending ending = Replay.of(cursor, brief().sessionId("older").build(), List.of(init(), result("ok")), 0)
                .ending();

        assertThat(ending.notes().toString()).contains("new chat", "older");
    }

    @Test
    void thinkBlocksAreThoughtsWhereverTheDeltasAreCut() {
        Random random = new Random(7);
        List<String> atoms = List.of("a", " ", "\n", "<", "<t", "</", "<thin>", "think", "😀");
        for (int i = 0; i < 300; i++) {
            StringBuilder response = new StringBuilder();
            StringBuilder text = new StringBuilder();
            StringBuilder thoughts = new StringBuilder();
            for (int part = random.nextInt(5); part >= 0; part--) {
                String words = "w"
                        + random.ints(4, 0, atoms.size()).mapToObj(atoms::get).collect(Collectors.joining());
                boolean thought = part > 0 && random.nextBoolean();
                response.append(thought ? "<think>" + words + "</think>" : words);
                (thought ? thoughts : text).append(words);
            }
            Replay replay = inDeltas(local, response.toString(), random);

            assertThat(replay.text()).as("%s", response).isEqualTo("|" + text);
            assertThat(replay.thoughts()).as("%s", response).isEqualTo(thoughts.toString());
            assertThat(replay.ending().answer()).isEqualTo(text.toString());
        }
    }

    @Test
    void cursorsOwnModelsMayWriteAboutThinkTags() {
        Random random = new Random(8);
        for (int i = 0; i < 30; i++) {
            Replay replay = inDeltas(cursor, " <think>Hmm.</think>\n\nStrip <think> tags.", random);

            assertThat(replay.ending().answer().strip()).isEqualTo("Strip <think> tags.");
            assertThat(replay.thoughts()).isEqualTo("Hmm.");
        }
    }

    private Ending endingOf(String lastMessage) {
        return replay(Access.READ, message(lastMessage), result(lastMessage)).ending();
    }

    private Replay inDeltas(Agent agent, String response, Random random) {
        List<ObjectNode> lines = new ArrayList<>(List.of(init()));
        Replay.split(response, random).forEach(piece -> lines.add(delta(piece)));
        lines.addAll(List.of(message(response), result(response)));
        return streamed(agent, lines);
    }

    private static ObjectNode beforeTool(String text) {
        return delta(text).put("model_call_id", "m");
    }

    private Replay replay(Access access, ObjectNode... lines) {
        return Replay.of(cursor, brief().access(access).build(), List.of(lines), 0);
    }

    private Replay streamed(Agent agent, List<ObjectNode> lines) {
        return Replay.of(
                agent,
                brief().options(AgentOptions.builder().streamText(true).build()).build(),
                lines,
                0);
    }

    private BriefBuilder brief() {
        return Brief.builder("cursor", "Do it.", sandbox.workspace());
    }

    @Test
    void aFetchNamesItsAddress() {
        Replay replay =
                replay(Access.READ, toolStarted("1", "webFetchToolCall", object("url", "https://example.invalid/a")));

        assertThat(replay.events(AgentEvent.ToolStarted.class).get(0).call().title())
                .isEqualTo("WebFetch https://example.invalid/a");
    }
}
