package dev.agentbridge.core.admit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.testing.Sandbox;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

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

    @ParameterizedTest
    @ValueSource(
            strings = {
                "diff --git a/.env b/.env\n@@ -1,2 +1,4 @@\nA=1\n{+B=2+}\n{+C=3+}\n[-PW=old-]{+PW=SECRET+}\n@@ -8 +9 @@\nPW=SECRET\n",
                "diff --git a/.env b/.env\n@@ -1 +1,3 @@\n  {+a+}\n  {+b+}\n\u001b[31mold\u001b[m\u001b[32mSECRET\u001b[m\n",
                "| diff --git a/.env b/.env\n| @@ -1 +1 @@\n| -old\n| +SECRET\n",
                "diff --git .env .env\n--- .env\n+++ .env\n@@ -1 +1 @@\n-old\n+SECRET\n",
                "\u001b[1mdiff --git a/.env b/.env\u001b[m\n\u001b[36m@@ -1 +1 @@\u001b[m\n\u001b[31m-old\u001b[m\n\u001b[32m+SECRET\u001b[m\n",
                "diff --cc .env\nindex 1,2..3\n--- a/.env\n+++ b/.env\n@@@ -1,1 -1,1 +1,1 @@@\n- old\n -older\n++SECRET\n",
                "--- .env.orig\t2026-01-01 10:00:00\n+++ .env\t2026-01-02 10:00:00\n@@ -1 +1 @@\n-old\n+SECRET\n",
                "diff -ru old/.env new/.env\r\n--- old/.env\t2026-01-01\r\n+++ new/.env\t2026-01-02\r\n@@ -1 +1 @@\r\n-old\r\n+SECRET\r\n",
                "diff --git a/.env b/.env\n@@ -1 +1 @@\n-old\n+new\n+SECRET after a hunk that was counted wrongly\n"
            })
    void aDiffIsKnownInEveryFormThatPeoplePipeIn(String withheld) {
        String other = "--- app.js\n+++ app.js\n@@ -1 +1 @@\n-a\n+b\n";

        assertThat(PatchSections.ofText(other + withheld + other, ".env"::equals))
                .isEqualTo(other + other);
    }

    @Test
    void theWordsAfterADiffThatWasCutShortStay() {
        assertThat(PatchSections.ofText("diff --git a/.env b/.env\n@@ -1,9 +1,9 @@\n-a\n+b\nMend it.", ".env"::equals))
                .isEqualTo("Mend it.");
    }

    @Test
    void aListAfterAPastedDiffStays() {
        String list = "\n- Mend the login.\n- Add a test.\n";

        assertThat(PatchSections.ofText("diff --git a/.env b/.env\n@@ -1,2 +1 @@\n- a\n b\n" + list, ".env"::equals))
                .isEqualTo(list);
    }
}
