package dev.agentbridge.core.admit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.testing.Sandbox;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class PatchSectionsTest {
    private static final List<String> NAMES =
            List.of("a.txt", "x b/y", "q\"uote", "tab\there", "é b/é", "line\nbreak", "-dash", "back\\slash");

    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    /** The files hold lines that look like a patch's own, and git writes the patch. */
    @Test
    void exactlyTheWithheldFilesGoWhateverTheyAreCalledOrHold() {
        NAMES.forEach(name -> sandbox.write(name, content("old", name)));
        sandbox.commitAll();
        NAMES.forEach(name -> sandbox.write(name, content("new", name)));
        Random random = new Random(23);
        for (String quoting : List.of("true", "false")) {
            String patch = sandbox.git("-c", "core.quotePath=" + quoting, "diff");
            for (int round = 0; round < 30; round++) {
                List<String> withheld =
                        NAMES.stream().filter(any -> random.nextBoolean()).toList();
                String plain = PatchSections.ofPatch(patch, "", withheld::contains);
                String quoted =
                        PatchSections.ofText("> " + patch.replace("\n", "\n> ") + "\nThe end.", withheld::contains);

                for (String name : NAMES) {
                    for (String version : List.of("old", "new")) {
                        String mark = version + NAMES.indexOf(name) + ";";
                        assertThat(plain.contains(mark))
                                .as("%s in %s", name, plain)
                                .isNotEqualTo(withheld.contains(name));
                        assertThat(quoted.contains(mark))
                                .as("%s in %s", name, quoted)
                                .isNotEqualTo(withheld.contains(name));
                    }
                }
                assertThat(quoted).endsWith("The end.");
            }
        }
    }

    @Test
    void aRenamedFileIsWithheldUnderEitherName() {
        String patch =
                "diff --git a/.env b/my notes\nsimilarity index 90%\nrename from .env\nrename to my notes\n@@ -1 +1 @@\n-a\n+b\n";

        assertThat(PatchSections.ofPatch(patch, "", ".env"::equals)).isEmpty();
        assertThat(PatchSections.ofPatch(patch, "", "my notes"::equals)).isEmpty();
        assertThat(PatchSections.ofPatch(patch, "", "notes"::equals)).isEqualTo(patch);
    }

    @Test
    void aPageThatBeginsInsideAWithheldFileLosesTheRestOfIt() {
        String page = "SWORD=x\n+more\ndiff --git a/b b/b\n+fine\n";

        assertThat(PatchSections.ofPatch(page, "diff --git a/.env b/.env", ".env"::equals))
                .isEqualTo("diff --git a/b b/b\n+fine\n");
        assertThat(PatchSections.ofPatch(page, "diff --git a/a b/a", ".env"::equals))
                .isEqualTo(page);
    }

    private static String content(String version, String name) {
        return "diff --git a/other b/other\n\ntext\rdiff --git a/other b/other\n" + version + NAMES.indexOf(name) + ";";
    }
}
