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
                "# Verification\nRun `npm test 2>&1` to make sure we don't break anything, then look manually.",
                "# Remove the cache\n## Step 4: Verify\n### Manual\n- `npm run build`\n### Automated\n- `npm test` in `a.test.js`",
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
                "In `frontend/`, run `npm test`.",
                "Do not run these:\n- `npm test`\n- `make check`",
                "**Optional:**\n1. `npm test`",
                "Delete `./test.sh`.",
                "`./scripts/deploy.sh --check`",
                "`bash scripts/publish.sh --skip-tests`",
                "`./gradlew build publishToMavenLocal`",
                "`npm run db:reset:test`",
                "`bundle exec rake db:drop test`",
                "`node scripts/send-test-email.js`",
                "`npx jest -u`",
                "`npx tsc -w`",
                "`ruff format tests`",
                "`make -j4`"
            })
    void takesNothingThatIsNotPlainlyACheck(String line) {
        assertThat(PlanCheck.in("# Plan\n\n## Verification\n\n" + line)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                ".venv/bin/pytest -k test_add_user",
                "bin/rails test",
                "vitest run",
                "cargo test product",
                "mvn -q -pl core clean verify",
                "./gradlew :app:test --tests Parser",
                "CI=1 pnpm --filter web test:unit",
                "sh scripts/run-tests.sh",
                "node --test",
                "python -m pytest tests/"
            })
    void knowsTheCommonTools(String command) {
        assertThat(PlanCheck.in("Check: `" + command + "`")).contains(command);
    }

    @Test
    void aCodeBlocksFolderAndEnvironmentHoldForItsChecks() {
        assertThat(PlanCheck.in("## Tests\n```\ncd api\nsource .venv/bin/activate\npytest\n```"))
                .contains("cd api && . .venv/bin/activate && pytest");
    }

    @Test
    void theUsersRemarkCanKeepTheCheckFromRunning() {
        assertThat(new ApprovedPlan("Check: `npm test`", "Don't run the tests.").check())
                .isEmpty();
        assertThat(new ApprovedPlan("Check: `npm test`", "Don't touch the parser.").check())
                .isPresent();
    }

    @Test
    void takesNothingFromTheRestOfThePlan() {
        assertThat(PlanCheck.in(
                        "# Add a health check\n\nToday `npm test` takes an hour.\n\n## Steps\n```\nmake test\n```"))
                .isEmpty();
    }
}
