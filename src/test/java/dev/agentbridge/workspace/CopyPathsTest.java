package dev.agentbridge.workspace;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.model.Changes;
import dev.agentbridge.model.WorkspaceReport;
import dev.agentbridge.testing.Sandbox;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The copy's own path never lands unnoticed, and what a fill repointed lands as if it never had been. */
class CopyPathsTest {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private final Scene scene = new Scene(sandbox);

    @Test
    void theCopysPathBecomesTheWorkspacesInAnyTextAndOtherFilesAreNamed() throws IOException {
        Path app = Files.createDirectory(sandbox.workspace().resolve("my app"));
        Changes changes;
        try (IsolatedJob job = new IsolatedJob(scene, app).fill(Scene.JOB)) {
            job.sh("""
                (seq 300000; echo "$PWD/a") > large; printf 'caf\\351 %s/a\\n' "$PWD" > latin
                echo "file://$PWD/a" | sed 's/ /%20/g' > url; echo "$PWD" | sed 's,/,%2F,g' > query
                printf '\\0%s\\0' "$PWD" > binary; printf '\\0plain' > unrelated
                """);
            Files.writeString(job.tree().resolve("wide"), job.tree().toString(), StandardCharsets.UTF_16);
            changes = job.save();
        }
        scene.land();

        assertThat(app.resolve("large")).content().endsWith("300000\n" + app + "/a\n");
        assertThat(app.resolve("latin")).content(ISO_8859_1).isEqualTo("caf\u00e9 " + app + "/a\n");
        assertThat(app.resolve("url")).hasContent(app.resolve("a").toUri().toString());
        assertThat(changes.notes())
                .singleElement()
                .asString()
                .contains("still name the private copy")
                .endsWith(": binary, query, wide.");
    }

    @Test
    void aRepointedLinkOrScriptCanBeDeletedRenamedOrEdited() {
        scene.sh("""
            mkdir -p ../shared lib env/bin; touch lib/a env/pyvenv.cfg
            ln -s ../shared deleted; ln -s ../shared renamed; ln -s ../workspace/lib roundabout
            for file in deleted renamed edited; do echo "#!$PWD/env/bin/python" > env/bin/$file; done; commit
            """);
        scene.hold("""
            git rm -q deleted env/bin/deleted; git mv renamed moved; rm roundabout; ln -s lib roundabout
            mv env/bin/renamed env/bin/moved; echo more >> env/bin/edited
            """);

        assertThat(scene.land().result()).isEqualTo(WorkspaceReport.Result.APPLIED);
        assertThat(scene.sh("ls . env/bin; readlink moved roundabout; cat env/bin/*"))
                .isEqualTo("""
            .:
            env
            lib
            moved
            roundabout

            env/bin:
            edited
            moved
            ../shared
            lib
            #!%1$s/env/bin/python
            more
            #!%1$s/env/bin/python
            """.formatted(sandbox.workspace()));
    }

    @Test
    void deletingARepointedLinkThatTheUserHasChangedStillConflicts() {
        scene.sh("ln -s ../shared link; commit");
        try (IsolatedJob job = scene.isolate(Scene.JOB)) {
            scene.sh("rm link; ln -s ../elsewhere link");
            job.sh("rm link");
            job.save();
        }

        assertThat(Scene.paths(scene.land())).containsExactly("link");
        assertThat(scene.sh("readlink link")).isEqualTo("../elsewhere\n");
    }
}
