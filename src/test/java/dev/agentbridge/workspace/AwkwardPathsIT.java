package dev.agentbridge.workspace;

import static dev.agentbridge.testing.StandIn.quote;
import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.testing.McpClient;
import dev.agentbridge.testing.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Isolated writes where a path has characters that a shell acts on. Each name here is chosen so that a command which
 * splits it can only reach files in the sandbox.
 */
class AwkwardPathsIT {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private final Scene scene = new Scene(sandbox);

    @ParameterizedTest
    @ValueSource(strings = {"Ann Lee", "Ann;true", "An*", "Ann's", "An\"n", "Ann$x", "An\\n", "Ann é", "Ann:b"})
    void theHomesNameCannotTurnACommandOnAnotherFolder(String name) throws IOException {
        sandbox.set("HOME", Files.createDirectory(sandbox.root().resolve(name)));
        Path bystander = sandbox.write("../Ann/thesis", "years of work");
        Path root = sandbox.workspace();
        scene.sh("""
            mkdir -p build old node_modules/.bin; touch build/a old/a; echo node_modules > .gitignore; commit
            echo "test -f $PWD/made" > node_modules/.bin/tool; chmod +x node_modules/.bin/tool
            """);
        sandbox.set("PATH", root + "/node_modules/.bin:/usr/bin:/bin");

        McpClient.Result job = ScriptedWriter.here(sandbox)
                .write(
                        "touch " + root + "/made",
                        "isolate",
                        true,
                        "verify",
                        "rm -rf " + root + "/build $PWD/old; test -f '" + root + "/made' && test -f \"" + root
                                + "/made\" && tool");

        assertThat(bystander).exists();
        assertThat(job.receipt()).contains("status: ok", "verify: exit code 0", "landed from a private copy");
        assertThat(scene.sh("ls")).isEqualTo("made\nnode_modules\n");
    }

    @ParameterizedTest
    @ValueSource(strings = {"Ann Lee/app", "Ann Lee/it's $x", "my work/a;b", "it's/[a]", "a\\b/é \"c\""})
    void aWorkspaceThatNeedsQuotingIsCheckedInItsCopy(String name) throws IOException {
        sandbox.set("HOME", Files.createDirectory(sandbox.root().resolve("Ann Lee")));
        Path root = sandbox.write("../" + name + "/a", "a").getParent().toRealPath();
        String escaped = root.toString().replaceAll("[^\\p{L}\\d/-]", "\\\\$0");

        McpClient.Result job = ScriptedWriter.here(sandbox)
                .write(
                        "touch " + quote(root.resolve("made")),
                        "cwd",
                        root.toString(),
                        "hold",
                        true,
                        "verify",
                        "test -f made && test -f " + quote(root) + "/made && test -f " + escaped + "/made");

        assertThat(job.receipt()).contains("status: ok", "verify: exit code 0");
        assertThat(root.resolve("made")).doesNotExist();
    }

    @Test
    void aPlainLinkToAWorkspaceThatNeedsQuotingIsRefusedBeforeAnAgentStarts() {
        scene.sh("mkdir '../my app'; ln -s 'my app' ../link");
        Path link = sandbox.root().resolve("link");
        ScriptedWriter writer = ScriptedWriter.here(sandbox);

        McpClient.Result job =
                writer.write("touch made", "cwd", link.toString(), "isolate", true, "verify", "ls " + link + "/made");

        assertThat(job.text()).contains("status: refused", link.toString(), "relative");
        assertThat(writer.agent().calls()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"Ann Lee, link", "Ann Lee, deep", "home-link, home-link/app"})
    void aCallerWhoComesThroughAPlainLinkGetsACopyWithAPlainPath(String home, String directory) throws IOException {
        Path bystander = sandbox.write("../Ann/thesis", "years of work");
        sandbox.write("../Ann Lee/app/web/a", "a");
        scene.sh("cd ..; ln -s 'Ann Lee/app' link; ln -s 'Ann Lee/app/web' deep; ln -s 'Ann Lee' home-link;"
                + " git init -q 'Ann Lee/app'");
        Path typed = sandbox.root().resolve(directory);
        sandbox.set("HOME", sandbox.root().resolve(home)).set("PWD", typed);

        McpClient.Result job = ScriptedWriter.here(sandbox)
                .write("touch made", "cwd", typed.toString(), "isolate", true, "verify", "rm -rf $PWD/build");

        assertThat(bystander).exists();
        assertThat(job.receipt()).contains("status: ok", "landed from a private copy");
    }

    @Test
    void aCallerIsRefusedWhenNoCopyCanHaveAPathAsPlainAsTheirLink() {
        scene.sh("mkdir '../my app'; ln -s 'my app' ../link");
        Path link = sandbox.root().resolve("link");
        sandbox.set("PWD", link);
        ScriptedWriter writer = ScriptedWriter.here(sandbox);

        McpClient.Result job = writer.write("touch made", "cwd", link.toString(), "isolate", true, "verify", "ls $PWD");

        assertThat(job.text()).contains("status: refused", link.toString(), "isolate");
        assertThat(writer.agent().calls()).isEmpty();
    }

    @Test
    void aScriptDoesNotLandWithAPathThatItsShellWouldSplit() throws IOException {
        Path root = sandbox.write("../my work/app/a", "a").getParent().toRealPath();
        Path bystander = sandbox.write("../my/thesis", "years of work");

        McpClient.Result job = ScriptedWriter.here(sandbox)
                .write(
                        "echo \"rm -rf $PWD/build\" > clean.sh; pwd > app.pth; ln -s $PWD/a link",
                        "cwd",
                        root.toString(),
                        "isolate",
                        true);
        scene.sh("sh " + quote(root.resolve("clean.sh")));

        assertThat(bystander).exists();
        assertThat(job.receipt()).containsPattern("still name the private copy.*: clean.sh\\.");
        assertThat(root.resolve("app.pth")).hasContent(root.toString());
        assertThat(Files.readSymbolicLink(root.resolve("link"))).isEqualTo(root.resolve("a"));
    }
}
