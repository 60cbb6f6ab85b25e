package dev.agentbridge.docs;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** Checks the links of the manual. */
class PagesTest {
    private static final Pattern LINK = Pattern.compile("]\\((?![a-z]+:)([^)\\s]+)\\)");
    private static final Pattern CODE = Pattern.compile("(`+).+?\\1");

    @Test
    void everyLinkLeadsToAFileAndAHeading() {
        List<String> broken = new ArrayList<>();
        for (Page page : Page.all()) {
            List<String> prose = page.prose();
            for (int i = 0; i < prose.size(); i++) {
                for (String link : linksIn(prose.get(i))) {
                    if (!resolves(page, link)) {
                        broken.add(page.place(i) + " links to " + link);
                    }
                }
            }
        }

        assertThat(broken).isEmpty();
    }

    @Test
    void theReadmesTableListsEveryPage() {
        List<Path> listed = Page.read(Page.README).prose().stream()
                .filter(line -> line.startsWith("|"))
                .flatMap(row -> linksIn(row).stream())
                .map(Path::of)
                .toList();

        assertThat(Page.all().stream().map(Page::file).filter(file -> !file.equals(Page.README)))
                .isNotEmpty()
                .isSubsetOf(listed);
    }

    private static List<String> linksIn(String line) {
        return LINK.matcher(CODE.matcher(line).replaceAll(""))
                .results()
                .map(link -> link.group(1))
                .toList();
    }

    private static boolean resolves(Page from, String link) {
        String[] parts = link.split("#", 2);
        Path file = parts[0].isEmpty() ? from.file() : from.file().resolveSibling(parts[0]);
        return Files.exists(file)
                && (parts.length == 1 || anchors(Page.read(file)).contains(parts[1]));
    }

    /** Names the headings as GitHub does, which numbers those that repeat. */
    private static Set<String> anchors(Page page) {
        Set<String> anchors = new HashSet<>();
        for (String line : page.prose()) {
            if (line.matches("#+ .*")) {
                String name = line.replaceFirst("#+ ", "")
                        .replaceAll("]\\([^)]*\\)", "")
                        .toLowerCase(Locale.ROOT)
                        .replaceAll("[^\\p{L}\\p{N} _-]", "")
                        .replace(' ', '-');
                int repeats = 0;
                while (!anchors.add(repeats == 0 ? name : name + "-" + repeats)) {
                    repeats++;
                }
            }
        }
        return anchors;
    }
}
