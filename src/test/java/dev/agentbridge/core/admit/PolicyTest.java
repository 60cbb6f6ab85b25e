package dev.agentbridge.core.admit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.core.Rig;
import dev.agentbridge.core.job.Job;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.ApplyRequest;
import dev.agentbridge.model.Attachment;
import dev.agentbridge.model.Brief;
import dev.agentbridge.model.Cancellation;
import dev.agentbridge.model.Isolation;
import dev.agentbridge.model.JobRequest;
import dev.agentbridge.model.JobRequestBuilder;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Target;
import dev.agentbridge.model.UndoRequest;
import dev.agentbridge.model.WorkspaceReport;
import dev.agentbridge.testing.Jsons;
import dev.agentbridge.testing.Sandbox;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class PolicyTest {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private Rig rig;

    @BeforeEach
    void assemble() {
        sandbox.git("init", "-q");
        rig = new Rig(sandbox, 1, (agent, brief, directory, observer, cancellation) -> {
            if (brief.access().mayWrite()) {
                sandbox.write(directory.resolve("work.txt"), brief.task());
            }
            return Rig.ok().withSessionId("session-of-" + agent.name());
        });
    }

    @Test
    void fillsInWhatTheRequestLeftOpen() {
        config("{'default_model': {'cursor': 'big'}, 'isolate': true, 'fallback': ['claude']}");
        sandbox.write("notes.txt", "hello");

        Admitted admitted = admit(write().isolation(Isolation.USUAL).files(List.of("notes.txt")));

        assertThat(admitted.request().directory()).isEqualTo(sandbox.workspace());
        assertThat(admitted.request().isolation()).isEqualTo(Isolation.LAND);
        assertThat(admitted.brief().target()).hasToString("cursor:big");
        assertThat(admitted.brief().isolated()).isTrue();
        assertThat(admitted.brief().attachments()).extracting(Attachment::name).containsExactly("notes.txt");
        assertThat(admitted.fallback()).containsExactly(Target.parse("claude"));
        assertThat(admit(write().mayFallBack(false)).fallback()).isEmpty();
    }

    @Test
    void refusesARequestThatContradictsItself() {
        assertRefused(Rig.request(" "), "task is empty");
        assertRefused(Rig.request("é".repeat(2 << 20) + "a"), "limit of 4 MB");
        assertRefused(Rig.request("a").verify("make"), "needs mode \"write\"");
        assertRefused(Rig.request("a").isolation(Isolation.HOLD), "isolate and hold are for");
        assertRefused(write().retries(1), "needs a write with verify or isolate");
        assertRefused(Rig.request("a").model("--force"), "is not a model id");
        assertRefused(Rig.request("a").sessionId("made-up"), "not a session that agent-bridge started");
        assertRefused(write().directory(sandbox.home()), "Write mode is refused in");
    }

    @Test
    void aRulesFileBelowTheDirectoryIsFoundOnlyByTheSlowChecks() {
        sandbox.write("client/.agent-bridge.json", "{\"allowed_agents\": [\"claude\"]}");

        Admission admission = rig.bridge.admit(Rig.request("a").build());

        assertThat(admission.refusalSoFar()).isEmpty();
        assertThatThrownBy(admission::await).hasMessageContainingAll("cursor may not be used here", "client");
        assertThat(admit(Rig.request("a").agent("claude")).rules().below()).hasSize(1);
    }

    @Test
    void aSessionKeepsItsAgentItsModelAndItsDirectory() throws InterruptedException {
        Path folder = sandbox.write("web/a", "").getParent();
        rig.submit(Rig.request("first").model("small").directory(folder)).await();
        JobRequestBuilder next = Rig.request("next").sessionId("session-of-cursor");

        assertThat(admit(next).brief()).extracting(Brief::model, Brief::origin).containsExactly("small", folder);
        assertRefused(next.directory(sandbox.workspace()), "belongs to " + folder);
        assertRefused(next.directory(null).agent("claude"), "is a conversation with cursor, not claude");
    }

    @Test
    void aWriteInheritsTheCheckAndTheIsolationOfTheJobThatItContinues() throws InterruptedException {
        String held = rig.submit(write().isolation(Isolation.HOLD).verify("false"))
                .await()
                .jobId();

        Admitted next = admit(write().isolation(Isolation.USUAL).continueFrom("last"));

        assertThat(next.request())
                .extracting(JobRequest::verify, JobRequest::isolation, JobRequest::continueFrom)
                .containsExactly("false", Isolation.HOLD, held);
        assertThat(next.follows()).isEqualTo(held);
        assertThat(admit(write().continueFrom(held)).request().notes())
                .singleElement()
                .asString()
                .contains("without the result that job " + held + " holds");
        assertThat(admit(Rig.request("a").continueFrom(held)).request().verify())
                .isNull();
    }

    @Test
    void aRepositorysReadOnlyStopsALandingButNotAnUndo() throws InterruptedException {
        Job held = rig.submit(write().isolation(Isolation.HOLD));
        held.await();
        String inPlace = rig.submit(write()).await().jobId();
        sandbox.write(".agent-bridge.json", "{\"read_only\": true}");

        assertRefused(write(), "sets read_only");
        assertThat(rig.apply(held.id(), ApplyRequest.WHOLE).error()).contains("sets read_only");
        assertThat(rig.bridge.undo(UndoRequest.of(inPlace), new Cancellation()).result())
                .isEqualTo(WorkspaceReport.Result.UNDONE);
    }

    @Test
    void aFoldersReadOnlyStopsTheResultOfAJobThatNeverListedItsChanges() throws Exception {
        String id = rig.submit(write().isolation(Isolation.HOLD)
                        .directory(sandbox.write("docs/a", "").getParent()))
                .await()
                .jobId();
        // This is how the record of a killed job looks, for a job that ran at the top of the workspace.
        Path record = sandbox.state().resolve("jobs/" + id + "/job.json");
        ObjectNode job = (ObjectNode) Jsons.parse(Files.readString(record));
        job.withObject("/outcome")
                .put("directory", sandbox.workspace().toString())
                .withObject("/changes")
                .putArray("files");
        Files.writeString(record, job.toString());
        sandbox.write("docs/.agent-bridge.json", "{\"read_only\": true}");

        assertThat(rig.apply(id, ApplyRequest.WHOLE).error()).contains("sets read_only");
        assertThat(sandbox.workspace().resolve("docs/work.txt")).doesNotExist();
    }

    private static JobRequestBuilder write() {
        return Rig.request("Change it.").access(Access.FULL);
    }

    private void config(String json) {
        sandbox.write(sandbox.state().resolve("config.json"), json.replace('\'', '"'));
    }

    private Admitted admit(JobRequestBuilder request) {
        return rig.bridge.admit(request.build()).await();
    }

    private void assertRefused(JobRequestBuilder request, String words) {
        assertThatThrownBy(() -> admit(request)).isInstanceOf(Refusal.class).hasMessageContaining(words);
    }
}
