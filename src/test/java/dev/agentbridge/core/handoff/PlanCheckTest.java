package dev.agentbridge.core.handoff;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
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
                "## Step 3: Remove the old parser\nDo it.\n### Verification\n- `npm test`",
                "## Create the endpoint\n**Verification:** `npm test`",
                "## Final verification\n- `npm test`",
                "## Build & Test\n- `npm test`",
                "## Test Strategy\n- `npm test`",
                "## Verification (automated and manual)\n- `npm test`",
                "## Tests and verification\nRun `npm test` - all tests in `tests/` should pass without errors.",
                "## Tests\n- `npm test`\n- `npm run test:e2e` (do not run this, it hits staging)",
                "## Tests\nRun `npm test`, not `npm run test:e2e`.",
                "## Tests\nRun `npm test` instead of `make check`.",
                "## Tests\nRun `npm test`. Don't run `npm run test:e2e`.",
                "## Tests\n```\nnpm install\nnpm test\nnpm run test:e2e # needs staging\n```",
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
                "`make -j4`",
                "The `pytest` fixtures grow, and `tsc` is unchanged.",
                "Run `npm run test:e2e` manually after deploying.",
                "`npm run test:e2e` — optional, needs Docker",
                "You shouldn't run `npm test`.",
                "We won’t run `npm test` here.",
                "`npm test` and `make check` should not be run locally.",
                "`npm test` hits staging and should be run manually.",
                "Do not run the following.\n- `npm test`",
                "Don't run these:\n- the long suite, which takes\n  an hour\n- `npm test`",
                "- `npm test`\n  - only in CI",
                "From the `web` directory:\n- `npm test`",
                "In `web/`:\n```\nnpm test\n```",
                "### Frontend (`web/`)\n- `npm test`",
                "`npm test` in `web/` should pass.",
                "- Optionally `cd docs`\n- `make check`",
                "```\ncd $(git rev-parse --show-toplevel)/web\nnpm test\n```",
                "```\nexport DATABASE_URL=$TEST_DB\npytest\n```",
                "```\nconda activate shop\npytest\n```",
                "`./gradlew test --continuous`",
                "`npm run build -- -w`",
                "`npx playwright test --debug`",
                "`npx biome check --apply .`"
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
                "uv run python -m pytest",
                "pnpm -r test",
                "npm test -- --watchAll=false",
                "python -m pytest tests/"
            })
    void knowsTheCommonTools(String command) {
        assertThat(PlanCheck.in("Check: `" + command + "`")).contains(command);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            cd api; source .venv/bin/activate; pytest | cd api && . .venv/bin/activate && pytest
            cd /srv/web && npm install; npm test      | cd /srv/web && npm test
            cd ~/web; npm test                        | cd ~/web && npm test
            cd "my app"; npm test                     | cd "my app" && npm test
            export DB=postgres://localhost/t; pytest  | export DB=postgres://localhost/t && pytest
            cd a && pytest; cd ../b && npm test       | (cd a && pytest) && (cd a && cd ../b && npm test)
            cd a && pytest; cd b && npm test          | (cd a && pytest) && (cd b && npm test)
            cd a; pytest; cd ..; cd b; npm test       | (cd a && pytest) && (cd a && cd .. && cd b && npm test)
            cd a; pytest; cd b; npm test              | cd a && pytest
            """)
    void aCodeBlocksFolderAndEnvironmentHoldForItsChecks(String lines, String check) {
        assertThat(PlanCheck.in("## Tests\n```\n" + lines.replace("; ", "\n") + "\n```"))
                .contains(check);
    }

    @Test
    void aFolderThatAStepEntersHoldsUntilTheNextHeading() {
        assertThat(PlanCheck.in("## Tests\n1. `cd web`\n2. `npm test`\n### The server\n- `pytest`"))
                .contains("(cd web && npm test) && pytest");
    }

    @Test
    void theUsersRemarkCanKeepTheCheckFromRunning() {
        assertThat(List.of(
                        "Don't run the tests.",
                        "dont run the tests",
                        "No tests please",
                        "skip e2e",
                        "I'll run the tests myself"))
                .allMatch(remark ->
                        new ApprovedPlan("Check: `npm test`", remark).check().isEmpty());
        assertThat(List.of(
                        "Don't touch the parser.",
                        "Don't forget to run the tests.",
                        "also create a test for it",
                        "Don't commit. Add a test."))
                .allMatch(remark ->
                        new ApprovedPlan("Check: `npm test`", remark).check().isPresent());
    }

    @Test
    void takesNothingFromTheRestOfThePlan() {
        assertThat(PlanCheck.in(
                        "# Add a health check\n\nToday `npm test` takes an hour.\n\n## Steps\n```\nmake test\n```"))
                .isEmpty();
    }
}
