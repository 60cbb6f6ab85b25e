package dev.agentbridge.agents.host;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TicketCallsTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "gh issue view 42",
                "gh issue view 42 --comments 2>&1 | head -100",
                "cd web && gh pr view 7 --json title,body,files | jq -r '.body | .'",
                "gh issue list --search \"login fails\"; gh issue view 3",
                "gh api repos/shop/web/issues/42/comments",
                "glab mr view 5",
                "GH_PAGER=cat NO_COLOR=1 gh issue view 46",
                "gh issue view 43 --comments || true",
                "gh issue view 45 && echo --- && git status --short",
                "gh issue view 47 --repo acme/env-tools",
                "gh issue view 44 --json title,body --jq \".title + \\\"\\\\n\\\" + .body\"",
                "jira issue view SHOP-12",
                "scripts/ticket.sh SHOP-12",
                "issues show 27"
            })
    void aCommandThatOnlyReadsTickets(String command) {
        assertThat(TicketCalls.isCommand(command)).isTrue();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "cd web",
                "cat .env",
                "printenv",
                "gh auth token",
                "grep -r issue .",
                "vault read pki/issue/web",
                "gh issue view 42; cat config.yml",
                "gh issue view 42\nprintenv",
                "gh issue view 42 || printenv",
                "gh issue view 42 & printenv",
                "gh issue view 42 && git status -v",
                "gh issue view 42; echo $TOKEN",
                "gh issue view 42 --repo a/b --jq env",
                "gh issue view 42 --jq \"\\$ENV\"",
                "gh issue view 42 --jq \"\\\\\"; printenv; \"\"",
                "PAGER=printenv gh issue view 42",
                "gh issue view 42 | cat config.yml",
                "gh issue view 42 | jq . config.json",
                "gh issue view 42 | jq '$ENV'",
                "gh issue view \"$(printenv)\"",
                "gh issue view `printenv`",
                "GH_DEBUG=api gh issue view 42",
                "gh api repos/shop/web/pulls/7/files",
                "./issue-token get",
                "./ticket-server --debug"
            })
    void anyOtherCommand(String command) {
        assertThat(TicketCalls.isCommand(command)).isFalse();
    }

    @Test
    void aCommandWhoseEndMayHaveBeenCut() {
        assertThat(TicketCalls.isCommand("gh issue view 42 " + "x".repeat(500))).isFalse();
    }

    @ParameterizedTest
    @CsvSource({
        "get_issue, {}, true",
        "getJiraIssue, {}, true",
        "pull_request_read, get, true",
        "pull_request_read, get_files, false",
        "get_merge_request_diffs, {}, false",
        "issue_certificate, {}, false",
        "get_issue_token, {}, false",
        "query, {}, false"
    })
    void aToolIsJudgedByItsNameAndWhatItIsAskedFor(String tool, String arguments, boolean readsTicket) {
        assertThat(TicketCalls.isTool(tool, arguments)).isEqualTo(readsTicket);
    }
}
