package dev.agentbridge.agents;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.testing.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TouchedPlacesTest {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @Test
    void aWildcardStandsForTheFilesThatAShellWouldFind() {
        Path pay = sandbox.write("hr/pay.csv", "");
        sandbox.write("hr/notes.txt", "");
        sandbox.write("hr/.old.csv", "");
        TouchedPlaces places = new TouchedPlaces(sandbox.workspace(), sandbox.environment());

        places.matchedIn("cat hr/*.csv gone/*.txt | wc");

        assertThat(places.files()).containsExactly(pay);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "cat ../home/client/a.c",
                "cat ~/client/a.c",
                "head \"$HOME/client/a.c\"|wc",
                "cat ${HOME}/client/gone.c",
                "cd ~ && cat client/a.c",
                "git -C ~/client log",
                "tool --input=../home/client/a.c",
                "python -c \"print(open('../home/client/a.c').read())\"",
                "cat ~/cl*/a.c",
                "grep -rn TODO ..",
                "cd .. && rg TODO",
                "find ~ -name '*.c' -exec cat {} +",
                "cat link/a.c",
                "cat '../home/my client/a.c'",
                "cat ../home/my\\ client/a.c",
                "Read ../home/my client/a.c",
                "echo $(<../home/client/a.c)",
                "cat $PWD/../home/client/a.c",
                "cat \"$(pwd)/../home/client/a.c\"",
                "for d in ~/*; do git -C $d log; done",
                "cd; cat client/a.c",
                "git grep TODO -- ..",
                "grep -r -e TODO -A 2 ~",
                "bash -lc 'cd .. && rg TODO'",
                "find ~ -name '*.c' | xargs cat",
                "(cd src); grep -r x ..",
                "cd gone; grep -r x ..",
                "D=~; cat $D/client/a.c",
                "export D=\"$HOME\"; cd \"${D}\" && cat client/a.c",
                "for d in app client; do cat ~/$d/a.c; done",
                "cat > run.sh <<END\ncat ~/client/a.c\nEND\nsh run.sh",
                "cd ~/client 2>/dev/null && cat a.c",
                "pushd ~ >/dev/null 2>&1 && cat client/a.c",
                "cd ~ # go up\ncat client/a.c",
                "# Let's look\ncd ~ && grep -rn 'price' .",
                "cd ~ && rg -n --color never price",
                "cd ~ && rg --max-count 2 price",
                "cd ~ && rg --an-unknown-option 2 price",
                "cd ~ && grep -rn price > /dev/null",
                "grep -r --color price ~",
                "grep -rhn -- --price ~/client",
                "cat $(find ~ -name a.c)",
                "find ~ -name a.c | while IFS= read -r f; do cat \"$f\"; done",
                "wc < ~/client/a.c",
                "cp -r ~ backup",
                "/usr/bin/time -v grep -r price ~",
                "tar czf all.tgz ~",
                "Bash cd ~ && rg TODO",
                "python3 - <<'END'\nopen('../home/client/a.c')\nEND",
                "cat > a <<END\nx\nEND\ncat ~/client/a.c"
            })
    void aCommandTouchesWhatItCouldRead(String command) throws IOException {
        assertThat(reachesAClient(command)).isTrue();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ls ~",
                "ls ..",
                "cat ~/*.md",
                "grep -rn \"from '../\" .",
                "grep TODO ~/notes",
                "mvn -q test",
                "curl https://example.invalid/client/a.c",
                "df /",
                "cd src && grep -rn foo . ; cd ..",
                "cd src && grep -r foo ..",
                "grep -rn \"../\" src",
                "rg \"~\"",
                "cd src 2>/dev/null && grep -rn foo ..",
                "cp -r src ~/",
                "tar xzf x.tgz -C ~",
                "cd ~ && which rg",
                "cd ~ && command -v rg",
                "make # unlike ~/client",
                "rg -g '*.c' -e '~/client' src",
                "ls ..; rg TODO src",
                "cd ~ && ls | rg notes",
                "cat > notes.md <<'END'\nSee ~/client/a.c\nEND",
                "git commit -m 'rg .. is slow'"
            })
    void andNothingElse(String command) throws IOException {
        assertThat(reachesAClient(command)).isFalse();
    }

    @Test
    void aPrintedPathMayStartWhereTheCommandWent() {
        Path file = sandbox.write(sandbox.home().resolve("client/a.c"), "");
        TouchedPlaces places = new TouchedPlaces(sandbox.workspace(), sandbox.environment());
        places.mentionedIn("cd ~ && ./search");

        places.printed("client/another.c:1:text");
        assertThat(places.visits().folders()).doesNotContain(file.getParent());
        places.printed("found:\n./client/a.c:1:text");
        assertThat(places.visits().folders()).contains(file.getParent());
    }

    @Test
    void aPrintedPathMayFollowAProgressLine() {
        Path file = sandbox.write(sandbox.home().resolve("client/a.c"), "");
        TouchedPlaces places = new TouchedPlaces(sandbox.workspace(), sandbox.environment());

        places.printed("searching\r" + file + ":1:text");

        assertThat(places.visits().folders()).contains(file.getParent());
    }

    private boolean reachesAClient(String command) throws IOException {
        List<Path> clients = Stream.of("client", "my client")
                .map(name ->
                        sandbox.write(sandbox.home().resolve(name + "/a.c"), "").getParent())
                .toList();
        Files.createSymbolicLink(sandbox.workspace().resolve("link"), clients.get(0));
        sandbox.write("src/b.c", "");
        TouchedPlaces places = new TouchedPlaces(sandbox.workspace(), sandbox.environment());
        places.mentionedIn(command);
        return clients.stream()
                .anyMatch(client -> places.visits().folders().contains(client)
                        || places.visits().searched().stream().anyMatch(client::startsWith));
    }
}
