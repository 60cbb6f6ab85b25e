package dev.agentbridge.docs;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs the commands in the manual's {@code console} blocks, and compares what they print with the page.
 *
 * <p>To add an example:
 *
 * <ol>
 *   <li>Write a {@code console} block with each command after {@code "$ "}, and no output. A page's commands run in
 *       order in one shell, in {@code /home/you/shop}, which is a repository with the files of {@code
 *       src/test/resources/docs/shop}. The three CLIs and {@code npm} are stand-ins.
 *   <li>If the page needs more than agents that answer "Done.", write {@code src/test/resources/docs/pages/PAGE.sh}.
 *       The top of {@code library.sh}, beside that folder, lists what such a file can define and call.
 *   <li>Have the output written into the page, and read it:
 *       <pre>mvn verify -Dtest=PagesTest -Dit.test=ExamplesIT -Ddocs.pages=undo,README -Dsnapshots.update=true</pre>
 * </ol>
 *
 * <p>Times, durations, hashes and the widths of columns may differ, and an update keeps those that the page has. The
 * ids of jobs and sessions are replaced by ones that are the same in every run, which a later command can use. Stdout
 * and stderr are shown together, as they are when neither is a terminal. A command that can't run here, such as one that
 * never ends, belongs in an {@code sh} block.
 */
class ExamplesIT {
    private static final boolean UPDATE = Boolean.getBoolean("snapshots.update");

    static Stream<Page> pages() {
        String chosen = System.getProperty("docs.pages", "");
        return Page.all().stream()
                .filter(page ->
                        chosen.isEmpty() || List.of(chosen.split(",", -1)).contains(page.name()))
                .filter(page -> !Example.on(page).isEmpty());
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("pages")
    @Execution(ExecutionMode.CONCURRENT)
    void thePageShowsWhatItsCommandsPrint(Page page) throws IOException {
        List<Example> examples = Example.on(page);
        List<List<String>> outputs = new ArrayList<>();
        try (ReadersShell shell = new ReadersShell(page)) {
            shell.setUp();
            Variation variation = new Variation(shell.whatElseVaries());
            for (Example example : examples) {
                outputs.add(variation.reconcile(example.output(), shell.run(example.command())));
            }
        }
        if (UPDATE) {
            update(page, examples, outputs);
        } else {
            compare(page, examples, outputs);
        }
    }

    @Test
    void everySetUpFileBelongsToAPageWithExamples() throws IOException {
        List<String> expected = Page.all().stream()
                .filter(page -> !Example.on(page).isEmpty())
                .map(page -> page.name() + ".sh")
                .toList();

        try (Stream<Path> files = Files.list(ReadersShell.RESOURCES.resolve("pages"))) {
            assertThat(files.map(file -> file.getFileName().toString())).isSubsetOf(expected);
        }
    }

    private static void compare(Page page, List<Example> examples, List<List<String>> outputs) {
        SoftAssertions softly = new SoftAssertions();
        for (int i = 0; i < examples.size(); i++) {
            Example example = examples.get(i);
            softly.assertThat(String.join("\n", outputs.get(i)))
                    .as(
                            "%s: %s (-Dsnapshots.update=true rewrites the page)",
                            page.place(example.outputStart() - 1), example.command())
                    .isEqualTo(String.join("\n", example.output()));
        }
        softly.assertAll();
    }

    private static void update(Page page, List<Example> examples, List<List<String>> outputs) throws IOException {
        assertThat(Page.read(page.file()))
                .as("the page, which must not be edited while its examples run")
                .isEqualTo(page);
        List<String> lines = new ArrayList<>(page.lines());
        for (int i = examples.size() - 1; i >= 0; i--) {
            examples.get(i).replaceOutput(lines, outputs.get(i));
        }
        if (!lines.equals(page.lines())) {
            Files.writeString(page.file(), String.join("\n", lines) + "\n");
        }
    }
}
