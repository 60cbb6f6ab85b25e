package dev.agentbridge.core.queue;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TaskListTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "- ",
                "* ",
                "+ ",
                "• ",
                "•\t",
                "•",
                "-",
                "– ",
                "\uF0B7\t",
                "1. ",
                "12) ",
                "(3) ",
                "1.",
                "2: ",
                "3 - ",
                "1.2. ",
                "1.2 ",
                "a. ",
                "B) ",
                "iv. ",
                "- [ ] ",
                "- [] ",
                "1. [ ] ",
                "[ ] ",
                "☐ ",
                "-\u00A0",
                "    - ",
                "-[ ] "
            })
    void anyBulletOrNumberStartsATask(String marker) {
        assertThat(TaskList.of(marker + "Fix a\n" + marker + "Fix b\n").tasks()).containsExactly("Fix a", "Fix b");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "- [x] Old",
                "* [X] Old",
                "1. [✓] Old",
                "- [-] Old",
                "[x] Old",
                "☑ Old",
                "- ✅ Old",
                "✔️ Old",
                "- ~~Old~~",
                "- [ ] ~~Old~~"
            })
    void aTickedItemIsLeftOutWithItsDetails(String item) {
        assertThat(TaskList.of("- a\n" + item + "\n  - its detail\n- b")).isEqualTo(new TaskList(List.of("a", "b"), 1));
    }

    @Test
    void anEmptyBoxBelowATickedItemIsStillToDo() {
        assertThat(TaskList.of("- [x] Old\n  - [x] a\n  - [ ] b\n    more\n  - [ ] c\n- d")
                        .tasks())
                .containsExactly("b\n  more", "c", "d");
    }

    @Test
    void detailsStayWithTheirItemAndAllElseIsLeftOut() {
        String list = """
                ---
                tags:
                  - todo
                ---
                # Tonight
                Some words about the list.
                <!--
                - not this
                -->
                - Add retries,
                with a backoff.
                  - three times
                    - [x] not four

                  See `client.js`.
                  ```make
                  all:
                  \t- rm x
                  ```
                ## Later
                 9. [x](https://example.invalid) is a dead link
                10. Pass --force
                **Backend:**
                - 3.5 times faster
                * * *
                -
                Other
                -----
                ```
                - an example
                ```
                - Last

                That is all.
                """;

        assertThat(TaskList.of(list).tasks())
                .containsExactly(
                        "Add retries,\nwith a backoff.\n  - three times\n    - [x] not four\n\n  See `client.js`.\n```make\nall:\n\t- rm x\n```",
                        "[x](https://example.invalid) is a dead link",
                        "Pass --force",
                        "3.5 times faster",
                        "Last");
    }

    @Test
    void aListAsWindowsSavesItGivesTheSameTasks() throws IOException {
        String saved = "\uFEFF- Übersetze\r\n\tdas hier\r\n- b\r\n";

        assertThat(read(saved.getBytes(UTF_8)))
                .isEqualTo(read(saved.getBytes(UTF_16LE)))
                .isEqualTo(new TaskList(List.of("Übersetze\n    das hier", "b"), 0));
    }

    @Test
    void aListThatCantBeUsedIsRefusedWithTheCause() {
        assertThatThrownBy(() -> read(new byte[0])).hasMessageContaining("no list items");
        assertThatThrownBy(() -> read("Fix a\nFix b".getBytes(UTF_8)))
                .hasMessageContaining("Start each task with a bullet");
        assertThatThrownBy(() -> read("- [x] a".getBytes(UTF_8))).hasMessageContaining("every item is ticked");
        assertThatThrownBy(() -> read("- café".getBytes(ISO_8859_1))).hasMessageContaining("not UTF-8");
        assertThatThrownBy(() -> read("- a\n".repeat((1 << 20) + 1).getBytes(UTF_8)))
                .hasMessageContaining("4 MB");
        assertThatThrownBy(() -> read("- a\n```\n- b".getBytes(UTF_8)))
                .hasMessageContaining("code block that begins on line 2");
        assertThatThrownBy(() -> read("- a\n<!-- \n- b".getBytes(UTF_8)))
                .hasMessageContaining("comment that begins on line 2");
    }

    @Test
    void everyItemOfAnyMixedListComesBackOnceAndInOrder() {
        Random random = new Random(28);
        for (int round = 0; round < 500; round++) {
            StringBuilder list = new StringBuilder();
            List<String> expected = new ArrayList<>();
            String margin = " ".repeat(random.nextInt(5));
            String end = random.nextBoolean() ? "\n" : "\r\n";
            for (int item = 0; item < 8; item++) {
                list.append(List.of("", end, "## Heading" + end, end + "Words." + end + end, "***" + end)
                        .get(random.nextInt(5)));
                boolean isTicked = random.nextInt(4) == 0;
                String detail = random.nextBoolean() ? "" : "\n    - detail " + item;
                list.append(margin)
                        .append(List.of("-", "*", "•", item + ".", item + ")").get(random.nextInt(5)))
                        .append(isTicked ? " [x]" : random.nextBoolean() ? " [ ]" : "")
                        .append(" task " + item + detail.replace("\n", end + margin) + end);
                if (!isTicked) {
                    expected.add("task " + item + detail);
                }
            }
            assertThat(TaskList.of(list.toString()).tasks()).as("%s", list).isEqualTo(expected);
        }
    }

    private static TaskList read(byte[] bytes) throws IOException {
        return TaskList.read(new ByteArrayInputStream(bytes), "TODO.md");
    }
}
