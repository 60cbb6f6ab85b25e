package dev.agentbridge.core.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.testing.CursorStream;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.Sandbox.Finished;
import dev.agentbridge.testing.StandIn;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ReviewedDiffTest {
    private static final String LARGE = "a row of data\n".repeat(120_000);

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private StandIn cursor;

    @BeforeEach
    void prepare() {
        cursor = sandbox.cursor(CursorStream.answers("Fine."));
        sandbox.write("code.txt", "old\n");
        sandbox.write("lock file", "");
        sandbox.commitAll();
        sandbox.nameGitUser();
    }

    @Test
    void filesThatAreTooLargeAreNamedAndTheRestIsReviewed() {
        sandbox.write("code.txt", "new\n");
        sandbox.write("lock file", LARGE);
        sandbox.write("data.csv", LARGE);
        sandbox.write("plan b/more.csv", LARGE);
        sandbox.write(".env", LARGE);
        sandbox.write("zz.txt", "last\n");

        Finished review = review();

        assertThat(review.exitCode()).as("%s", review).isZero();
        assertThat(review.stderr()).contains("too large", "lock file", "data.csv", "plan b/more.csv");
        assertThat(cursor.call(1).stdin())
                .contains("+new", "+last", "too large to show: data.csv")
                .doesNotContain("a row", "show: .env");
    }

    @Test
    void withOnlySuchAFileOrAWithheldOneNobodyIsAsked() {
        sandbox.write("data.csv", LARGE);

        assertThat(review().stderr()).contains("status: refused", "too large", "data.csv");

        sandbox.write(".git/info/exclude", "data.csv\n");
        sandbox.write(".env", "A=b\n");
        assertThat(review().stderr()).contains("status: refused", "every changed file is withheld", "Withheld from");
        assertThat(cursor.calls()).isEmpty();
    }

    @Test
    void withNothingToReviewNobodyIsAskedAndTheBranchIsSuggested() {
        sandbox.git("branch", "-M", "main");
        assertThat(review().stderr())
                .contains("there are no uncommitted changes")
                .doesNotContain("...");

        sandbox.git("checkout", "-qb", "work");
        sandbox.write("code.txt", "new\n");
        sandbox.git("commit", "-qam", "Work");
        assertThat(review().stderr()).contains("status: refused", "`agent-bridge review main...HEAD`");
        assertThat(cursor.calls()).isEmpty();

        assertThat(sandbox.runHere("review", "main...HEAD", "--reviewer", "cursor")
                        .exitCode())
                .isZero();

        sandbox.git("update-ref", "refs/remotes/origin/main", "HEAD");
        assertThat(review().stderr()).as("when only the local main is behind").doesNotContain("...");
    }

    private Finished review() {
        return sandbox.runHere("review", "--reviewer", "cursor");
    }
}
