package dev.agentbridge.core.handoff;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PlanCheckTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "# Add it\n\n## Verification\n\n1. Run `npm test`, which covers `src/a.test.js`.",
                "# Add it\n\n## Testing\n\n### Unit\n\n```sh\n# all of them\n$ npm test   # fast\nnpm run dev\n```",
                "# Add it\n\n**Verification**\n- `npm test`\n- Start `npm run dev` and open the page.",
                "1. Write it.\n2. Verify with `npm test`.",
                "Write it.\n\nCheck: `npm test`",
                "Tests:\n- `npm test`\n- `npm test`\n\n## Later\n\n- `npm run build`"
            })
    void findsTheCheckAsPlansWriteIt(String plan) {
        for (String ending : List.of("\n", "\r\n")) {
            assertThat(PlanCheck.in(plan.replace("\n", ending))).contains("npm test");
        }
    }

    @Test
    void joinsSeveralSoThatEachRunsInItsOwnFolder() {
        assertThat(PlanCheck.in("## Verification\n- `cd web && npm run lint`\n- `go test ./...`\n- `./gradlew check`"))
                .contains("(cd web && npm run lint) && go test ./... && ./gradlew check");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "Don't run `npm run test:e2e`, which needs the staging database.",
                "Optionally `make check`.",
                "`npm test` should fail on the old code.",
                "`npm run test:watch`",
                "`npm test && npm publish`",
                "`npm run lint -- --fix`",
                "`npm run build:prod`",
                "`mvn test | tail`",
                "`pytest <file>`",
                "`npm test; rm -rf build`",
                "`npm test $(cat list)`",
                "`rm -rf test`",
                "`./tests/parser.test.ts` has the cases.",
                "Never run this:\n```\nmake check\n```",
                "```\ncd web\nnpm test\n```"
            })
    void takesNothingThatIsNotPlainlyACheck(String line) {
        assertThat(PlanCheck.in("# Plan\n\n## Verification\n\n" + line)).isEmpty();
    }

    @Test
    void takesNothingFromTheRestOfThePlan() {
        assertThat(PlanCheck.in(
                        "# Add a health check\n\nToday `npm test` takes an hour.\n\n## Steps\n```\nmake test\n```"))
                .isEmpty();
    }
}
