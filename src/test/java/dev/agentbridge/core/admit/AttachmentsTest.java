package dev.agentbridge.core.admit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.agentbridge.model.Attachment;
import dev.agentbridge.testing.Sandbox;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AttachmentsTest {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    @ParameterizedTest
    @CsvSource({"UTF-8,false", "UTF-8,true", "UTF-16LE,true", "UTF-16BE,true", "UTF-32LE,true", "UTF-32BE,true"})
    void textArrivesTheSameInEveryEncoding(String charset, boolean bom) throws IOException {
        String text = "“Größe” – 5 €\r\nnaïve café\n";
        Files.write(
                sandbox.workspace().resolve("a.txt"),
                ((bom ? "\uFEFF" : "") + text).getBytes(Charset.forName(charset)));

        assertThat(load("a.txt").orRefuse())
                .containsExactly(
                        new Attachment.Text("a.txt", text, sandbox.workspace().resolve("a.txt")));
    }

    @ParameterizedTest
    @CsvSource({
        "Shift_JIS,これは日本語のテキストです",
        "windows-1251,Это русский текст",
        "GBK,这是一段中文",
        "windows-1252,naïve café",
        "windows-1250,Přejmenuj",
        "UTF-16LE,Größe",
        "UTF-16BE,Größe"
    })
    void anotherEncodingGoesByItsPathRatherThanGarbled(String charset, String text) throws IOException {
        Files.write(sandbox.workspace().resolve("a.txt"), text.getBytes(Charset.forName(charset)));

        assertThat(load("a.txt").orRefuse())
                .containsExactly(
                        new Attachment.Reference("a.txt", sandbox.workspace().resolve("a.txt")));
        assertThat(load("a.txt").notes()).singleElement().asString().contains("a.txt", "not UTF-8");
    }

    @Test
    void imagesAreKnownByTheirEndingInAnyCase() {
        sandbox.write("shot.JPeG", "abc");

        assertThat(load("shot.JPeG").orRefuse())
                .containsExactly(new Attachment.Image(
                        "shot.JPeG", "image/jpeg", "YWJj", sandbox.workspace().resolve("shot.JPeG")));
    }

    @Test
    void everyWayOutOfTheDirectoryIsClosed() throws IOException {
        Path secret = sandbox.write(sandbox.root().resolve("workspace-other/x"), "secret");
        Files.createSymbolicLink(sandbox.workspace().resolve("link"), secret);
        Files.createSymbolicLink(sandbox.workspace().resolve("dir"), secret.getParent());

        Attachments.Loaded loaded = load("../workspace-other/x", secret.toString(), "link", "dir/x", "missing/../link");

        assertThat(loaded.attachments()).isEmpty();
        assertThat(loaded.problems()).hasSize(5).allMatch(Attachments.Problem::outside);
    }

    @Test
    void eachUnusableFileIsNamed() {
        sandbox.write("big.txt", "x".repeat((1 << 20) + 1));
        sandbox.write("big.png", "x".repeat((5 << 20) + 1));
        sandbox.write("src/a.bin", "\0\0\0\1");

        assertThatThrownBy(() -> load("gone.txt", "big.txt", "big.png", "src", "src/a.bin")
                        .orRefuse())
                .hasMessageContainingAll(
                        "\"gone.txt\" does not exist",
                        "\"big.txt\" is over the limit of 1 MB",
                        "\"big.png\" is over the limit of 5 MB",
                        "\"src\" is not a regular file",
                        "\"src/a.bin\" is neither");
        assertThatThrownBy(() -> load(Collections.nCopies(21, "a").toArray(String[]::new)))
                .hasMessageContaining("the limit is 20");
    }

    private Attachments.Loaded load(String... names) {
        return Attachments.load(sandbox.workspace(), List.of(names));
    }
}
