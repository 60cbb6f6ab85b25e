package dev.agentbridge.install;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.agents.host.Finding;
import dev.agentbridge.agents.host.Layout;
import dev.agentbridge.install.CommandOnPath.Reach;
import dev.agentbridge.testing.Sandbox;
import dev.agentbridge.testing.Trees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CommandOnPathTest {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox("it's $mine");

    private final List<Finding> findings = new ArrayList<>();
    private final List<String> questions = new ArrayList<>();

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "A=1\n",
                "A=1",
                "A=1\r\n",
                "A=1 \\\n",
                "A=1 \\",
                "# caf\u00e9 in Latin-1\n\n",
                "\u00ef\u00bb\u00bf"
            })
    void theLineWorksOnceAndTheFileComesBackByteForByte(String content) throws IOException {
        Path profile = Files.write(sandbox.home().resolve(".profile"), content.getBytes(ISO_8859_1));

        follow(true, null);
        follow(true, null);

        String path = sandbox.run(
                        sandbox.command(List.of("sh", "-c", ". ~/.profile; . ~/.profile; echo \"$PATH\"")), "")
                .stdout();
        assertThat(path).endsWith("/bin:" + layout().bin() + "\n").containsOnlyOnce(".agent-bridge");
        assertThat(Files.readString(profile, ISO_8859_1)).containsOnlyOnce("added by agent-bridge");
        sandbox.runHere("uninstall");
        assertThat(profile).hasBinaryContent(content.getBytes(ISO_8859_1));
    }

    @ParameterizedTest
    @CsvSource({
        "/bin/bash, .bashrc",
        "/bin/bash, .profile",
        "/bin/zsh, .zshrc",
        "/opt/bin/fish, .config/fish/conf.d/agent-bridge.fish"
    })
    void eachShellGetsItsFileAndAnUninstallLeavesNone(String shell, String file) throws IOException {
        Map<String, String> before = Trees.describe(sandbox.home(), false);
        sandbox.set("SHELL", shell);

        assertThat(follow(null, true)).isEqualTo(Reach.NEW_TERMINALS);

        assertThat(questions).singleElement().asString().contains(file);
        assertThat(sandbox.home().resolve(file)).content().contains("$HOME/.agent-bridge/bin");
        sandbox.set("SHELL", "/bin/tcsh").runHere("uninstall", "--purge");
        assertThat(Trees.describe(sandbox.home(), false)).isEqualTo(before);
    }

    @Test
    void aLinkedProfileStaysALinkAndKeepsWhatTheUserAddsBelow() throws IOException {
        Path real = sandbox.write(sandbox.home().resolve("dotfiles/profile"), "A=1");
        Path link = Files.createSymbolicLink(sandbox.home().resolve(".bash_profile"), real);
        sandbox.set("SHELL", "bash");
        follow(true, null);
        Files.writeString(link, "B=2\n", StandardOpenOption.APPEND);

        assertThat(follow(false, null)).isEqualTo(Reach.NOWHERE);

        assertThat(link).isSymbolicLink();
        assertThat(Files.readString(real)).isEqualTo("A=1\nB=2\n");
        assertThat(sandbox.home().resolve(".profile")).doesNotExist();
    }

    @Test
    void aHardLinkSurvivesAndSoDoesIndenting() throws IOException {
        Path kept = sandbox.write(sandbox.home().resolve("dotfiles/profile"), "A=1\n");
        Path profile = Files.createLink(sandbox.home().resolve(".profile"), kept);
        follow(true, null);
        Files.writeString(kept, Files.readString(kept).replace("\ncase", "\n  case"));

        follow(true, null);
        assertThat(kept).content().containsOnlyOnce("added by agent-bridge");
        follow(false, null);

        assertThat(Files.isSameFile(profile, kept)).isTrue();
        assertThat(Files.readString(kept)).isEqualTo("A=1\n");
    }

    @Test
    void aLineThatHasGoneIsNotCountedOn() throws IOException {
        follow(true, null);
        sandbox.write(sandbox.home().resolve(".profile"), "A=1\n");

        assertThat(follow(null, null)).isEqualTo(Reach.NOWHERE);
        assertThat(questions).hasSize(1);
    }

    @Test
    void noAnswerChangesNothingAndANoIsRemembered() throws IOException {
        assertThat(follow(null, null)).isEqualTo(Reach.NOWHERE);
        follow(null, false);
        follow(null, true);

        assertThat(questions).hasSize(2);
        assertThat(sandbox.home().resolve(".profile")).doesNotExist();
    }

    @Test
    void nobodyIsAskedWhoHasTheCommandAlready() throws IOException {
        sandbox.set("PATH", Files.createDirectories(layout().bin()) + ":/bin");

        assertThat(follow(null, true)).isEqualTo(Reach.THIS_TERMINAL);
        assertThat(questions).isEmpty();
    }

    @Test
    void aReadOnlyFileOrAnUnknownShellGetsAdvice() throws IOException {
        Path profile = sandbox.write(sandbox.home().resolve(".profile"), "A=1\n");
        profile.toFile().setReadOnly();

        assertThat(follow(true, null)).isEqualTo(Reach.NOWHERE);
        sandbox.set("SHELL", "/bin/nu");
        assertThat(follow(true, null)).isEqualTo(Reach.NOWHERE);

        assertThat(profile).hasContent("A=1");
        assertThat(findings).hasSize(2).allMatch(finding -> finding.level() == Finding.Level.WARNING);
        assertThat(findings.toString()).contains("Add this line yourself: case", "to your PATH yourself");
    }

    private Reach follow(Boolean option, Boolean answer) throws IOException {
        Asker asker = question -> {
            questions.add(question);
            return Optional.ofNullable(answer);
        };
        return new CommandOnPath(layout(), sandbox.processes()).follow(option, asker, findings::add);
    }

    private Layout layout() {
        return new Layout(sandbox.environment());
    }
}
