package dev.agentbridge.core.job;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TitlesTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            Fix the parser. It drops a line.\\nGoal: something else                        | Fix the parser. It drops a line.
            Repository root: /x/repo\\nFiles in scope: a.js\\nGoal: Add a clamp function.    | Add a clamp function.
            Repository root: /x/repo. Files in scope: a.js, b.js. Add a clamp. Keep it pure. | Add a clamp.
            **Repo root:** `/x/repo`\\n\\n## Files\\n- a.js\\n- b.js\\n\\nRename Foo to Bar  | Rename Foo to Bar
            '## Context\\nWe use Maven.\\n## Task\\nBump the JDK'                            | Bump the JDK
            You are working in the repository at /x/repo.\\nExplain the retry logic          | Explain the retry logic
            In /x/repo, rename Foo to Bar                                                    | rename Foo to Bar
            Goal: Add a clamp                                                                | Add a clamp
            Root cause the crash in /x/repo                                                  | Root cause the crash in /x/repo
            Repository root: /x/repo                                                         | Repository root: /x/repo
            Repo: /x/y — add a refund button\\nDo not commit. | add a refund button
            Repository root: /x/y. add refund button\\nDo not commit. | add refund button
            Repo: /x/y\\nDo not commit.\\nAdd a refund button. | Add a refund button.
            /review\\n\\nBe brief. | /review
            '## Context\\nThe shop uses Stripe.\\n## What to do\\nAdd a refund' | Add a refund
            Root: /x/y.\\n\\nContext: a shop.\\nIt uses Stripe.\\n\\nAdd a refund | Add a refund
            Context: a shop.\\nAdd a refund | Add a refund
            You are a senior Java engineer.\\nAdd a refund | Add a refund
            You are a senior Java engineer. Add a refund | Add a refund
            Repo: /x/y\\n\\nFix the login.\\n\\nInstructions:\\n- Use tabs. | Fix the login.
            'Repo: /x/y\\n## Instructions\\n1. Fix the login.' | Fix the login.
            Background: we use React. Add a dark mode.\\n\\nRun the tests. | Add a dark mode.
            Repo: /x/y\\nNever-ending spinner: fix it. | Never-ending spinner: fix it.
            Add a \u202Erefund | Add a refund
            修复解析器                                                                        | 修复解析器
            """)
    void theTitleIsWhatIsWanted(String task, String title) {
        assertThat(Titles.of(task.replace("\\n", "\n"))).isEqualTo(title);
    }

    @Test
    void aTitleIsOneShortLineOfText() {
        assertThat(Titles.of("a\u001b[2Jb " + "c".repeat(10_000)))
                .startsWith("a [2Jb c")
                .hasSize(Titles.MOST_CHARS + 1);
        assertThat(Titles.of(" \n")).isEmpty();
    }
}
