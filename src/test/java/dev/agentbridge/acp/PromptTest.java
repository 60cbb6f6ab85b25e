package dev.agentbridge.acp;

import static dev.agentbridge.testing.Jsons.object;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.model.Attachment;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PromptTest {
    private static final String GIF = Base64.getEncoder().encodeToString("GIF89a".getBytes(UTF_8));

    @TempDir
    Path directory;

    @BeforeEach
    void writeFiles() throws IOException {
        Files.writeString(directory.resolve("my shot (1)+é.png"), "GIF89a");
        Files.writeString(directory.resolve("notes.txt"), "words");
    }

    @Test
    void everyWayOfSendingAnImageGivesItOnceUnderItsTrueType() {
        Path file = directory.resolve("my shot (1)+é.png");
        List<JsonNode> ways = List.of(
                object("type", "image", "mimeType", "image/png", "data", GIF),
                object(
                        "type",
                        "image",
                        "mimeType",
                        "image/png",
                        "data",
                        "",
                        "uri",
                        file.toUri().toString()),
                object("type", "resource", "resource", object("uri", "clip:1", "blob", GIF)),
                link(file.toUri().toString()),
                link("file://" + file),
                link("file://localhost" + file),
                link(file.toString()),
                Editor.words("See ![a](my shot (1)+é.png) and ![again](<" + file + "> \"title\")"),
                Editor.words("![](my%20shot%20%281%29+%C3%A9.png)"),
                Editor.words("![a](" + file.toUri() + ")"),
                Editor.words("![a](data:image/gif;base64," + GIF + ")"));

        assertThat(ways).allSatisfy(way -> {
            Prompt prompt = read(way);
            assertThat(prompt.attachments())
                    .singleElement()
                    .extracting("mediaType", "base64")
                    .containsExactly("image/gif", GIF);
            assertThat(prompt.text()).isNotBlank().doesNotContain(GIF);
        });
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "![a](notes.txt)",
                "![a](missing.png) $1 \\",
                "![a](https://example.invalid/a.png)",
                "![a](.)",
                "![a](%zz)",
                "![a](a\0b)",
                "![a](data:image/png;base64,...)"
            })
    void otherMarkdownLinksStayText(String text) {
        assertThat(read(Editor.words(text)))
                .extracting(Prompt::text, Prompt::attachments)
                .containsExactly(text, List.of());
    }

    @ParameterizedTest
    @CsvSource({"89504e470d0a1a0a, image/png", "ffd8ffe0, image/jpeg", "524946460000000057454250, image/webp"})
    void theContentDecidesAnImagesType(String hex, String type) {
        String data = Base64.getEncoder().encodeToString(HexFormat.of().parseHex(hex));

        assertThat(read(object("type", "image", "mimeType", "image/gif", "data", data))
                        .attachments())
                .extracting("mediaType")
                .containsExactly(type);
    }

    @Test
    void mentionsKeepTheirPlaceInTheSentence() {
        Path notes = directory.resolve("notes.txt");

        Prompt prompt = read(
                Editor.words("Compare "),
                link(notes.toUri().toString()),
                Editor.words(" with "),
                object("type", "resource", "resource", object("uri", "file:///b.txt#L1:2", "text", "unsaved")),
                Editor.words("Thanks"));

        assertThat(prompt.text()).isEqualTo("Compare " + notes + " with /b.txt#L1:2\nThanks");
        assertThat(prompt.attachments())
                .containsExactly(new Attachment.Text("/b.txt#L1:2", "unsaved", Path.of("/b.txt")));
    }

    @Test
    void aMentionedSymbolIsJudgedByItsFile() {
        Prompt prompt = read(object(
                "type", "resource", "resource", object("uri", "file:///keys.py?symbol=Token#L1:2", "text", "x")));

        assertThat(prompt.attachments()).extracting(Attachment::file).containsExactly(Path.of("/keys.py"));
    }

    @Test
    void whatCannotBePassedOnIsRefusedByName() throws IOException {
        Files.write(directory.resolve("big.png"), new byte[5 * 1024 * 1024 + 1]);
        JsonNode[] many = IntStream.range(10, 31)
                .mapToObj(n -> object("type", "image", "mimeType", "image/gif", "data", GIF + "AA" + n))
                .toArray(JsonNode[]::new);

        assertThatThrownBy(() -> read(link("big.png"))).hasMessageContaining("5 MB");
        assertThatThrownBy(() -> read(many)).hasMessageContaining("20 images");
        assertThatThrownBy(() -> read(object("type", "audio"))).hasMessageContaining("audio");
        assertThatThrownBy(() -> read(object("type", "image", "mimeType", "image/png", "data", "!!")))
                .hasMessageContaining("base64");
        assertThatThrownBy(() -> read(object("type", "image", "mimeType", "image/tiff", "data", "AAAA")))
                .hasMessageContaining("image/tiff");
        assertThatThrownBy(this::read).hasMessageContaining("empty");
    }

    private Prompt read(JsonNode... blocks) {
        return new Prompt(List.of(blocks), directory);
    }

    private static JsonNode link(String uri) {
        return object("type", "resource_link", "name", "a", "uri", uri);
    }

    @Test
    void anEmbeddedTextInAnotherEncodingGoesAsFarAsItCanBeRead() {
        String blob = Base64.getEncoder().encodeToString("café menu".getBytes(ISO_8859_1));

        Prompt prompt = read(object("type", "resource", "resource", object("uri", "mem://x.csv", "blob", blob)));

        assertThat(prompt.attachments().toString()).contains("not UTF-8", "caf\uFFFD menu");
    }
}
