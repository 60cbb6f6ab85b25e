package dev.agentbridge.mcp.tool;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.core.job.Job;
import dev.agentbridge.model.Outcome;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class WaitTest {
    private final List<String> heard = new ArrayList<>();
    private String activity = "thinking";

    private final Job job = new Job() {
        @Override
        public String id() {
            return "job";
        }

        @Override
        public Outcome current() {
            return null;
        }

        @Override
        public String activity() {
            return activity;
        }

        @Override
        public Outcome await(Duration limit) {
            return current();
        }

        @Override
        public void cancel() {
            throw new AssertionError("A wait never cancels its job");
        }
    };

    @Test
    void reportsNewsAtOnceAndSilenceEveryFiveSeconds() {
        Wait wait = new Wait(job, heard::add);
        for (int second = 0; second <= 12; second++) {
            activity = second == 12 ? "Read a.txt" : "thinking";
            wait.report(TimeUnit.SECONDS.toNanos(second));
        }

        assertThat(heard).containsExactly("thinking", "thinking", "thinking", "Read a.txt");
    }

    @Test
    void leavesNoInterruptOrProgressBehind() {
        Wait wait = new Wait(job, heard::add);
        wait.abandon();
        wait.await(Duration.ZERO);
        wait.abandon();
        wait.report(0);

        assertThat(Thread.interrupted()).isFalse();
        assertThat(heard).isEmpty();
    }
}
