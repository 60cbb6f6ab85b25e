package dev.agentbridge.disk;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PathPatternsTest {
    private static final Path BASE = Path.of("/repo").toAbsolutePath();

    @TempDir
    Path home;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            *.sql          | db/dump.sql       | true
            *.sql          | db/DUMP.SQL       | true
            *.sql          | dump.sql.md       | false
            /top.cfg       | a/top.cfg         | false
            private/       | a/private/b/c.txt | true
            private/       | a/private         | false
            a/**           | a/b/c             | true
            a/**/c         | a/c               | true
            k[0-9].txt     | k7.txt            | true
            k[!0-9].txt    | k7.txt            | false
            k[[:digit:]]   | k7                | true
            [z-a]          | [z-a]             | true
            \\[id].tsx     | app/[id].tsx      | true
            a+(b).txt      | a+(b).txt         | true
            """)
    void followsTheRulesOfGitignore(String pattern, String file, boolean covered) {
        assertThat(PathPatterns.of(BASE, List.of(pattern)).matches(BASE.resolve(file)))
                .isEqualTo(covered);
    }

    @Test
    void coversNothingOutsideItsFolder() {
        assertThat(PathPatterns.of(BASE, List.of("*")).matches(BASE.resolveSibling("repository/a")))
                .isFalse();
    }

    @Test
    void agreesWithGitOnRandomPatterns() throws Exception {
        Random random = new Random(23);
        List<String> files = Stream.generate(() -> path(random, "a", "b", "ab", "a.b", ".a"))
                .limit(60)
                .distinct()
                .toList();
        git("", "init", "-q");
        for (int round = 0; round < 60; round++) {
            List<String> lines = Stream.generate(() -> pick(random, "", "", "/", "!", "#")
                            + path(random, "a", "b", "*", "**", "a*", "?b", "*.b", "[ab]", "[!a]", ".*")
                            + pick(random, "", "", "/", " "))
                    .limit(3)
                    .toList();
            Files.write(home.resolve(".gitignore"), lines);
            PathPatterns patterns = PathPatterns.of(home, lines);

            assertThat(files.stream().filter(file -> patterns.matches(home.resolve(file))))
                    .as("%s", lines)
                    .containsExactlyElementsOf(git(String.join("\n", files), "check-ignore", "--stdin"));
        }
    }

    private List<String> git(String input, String... arguments) throws Exception {
        ProcessBuilder git = new ProcessBuilder(
                Stream.concat(Stream.of("git"), Stream.of(arguments)).toList());
        git.environment().keySet().retainAll(Set.of("PATH"));
        git.environment().put("HOME", home.toString());
        Process process = git.directory(home.toFile()).start();
        try (OutputStream stdin = process.getOutputStream()) {
            stdin.write(input.getBytes(UTF_8));
        }
        return new String(process.getInputStream().readAllBytes(), UTF_8)
                .lines()
                .toList();
    }

    private static String path(Random random, String... names) {
        return Stream.generate(() -> pick(random, names))
                .limit(1 + random.nextInt(3))
                .collect(Collectors.joining("/"));
    }

    private static String pick(Random random, String... choices) {
        return choices[random.nextInt(choices.length)];
    }

    @Test
    void anAccentMatchesHoweverItIsComposed() {
        Path base = Path.of("/repo").toAbsolutePath();

        assertThat(PathPatterns.of(base, List.of("re\u0301sume\u0301/")).matches(base.resolve("r\u00e9sum\u00e9/a")))
                .isTrue();
        assertThat(PathPatterns.of(base, List.of("r\u00e9sum\u00e9/")).matches(base.resolve("re\u0301sume\u0301/a")))
                .isTrue();
    }
}
