package dev.agentbridge.soak;

import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/**
 * One call of the plan: what the agent will do, and what its client does meanwhile.
 *
 * @param pauseMillis how soon a client that doesn't wait steps in; -1 is once the agent has started
 * @param variant picks among a door's ways to ask
 */
record Call(int number, Act act, Conduct conduct, boolean write, int pauseMillis, int variant) {
    /** See {@code soak/agent.sh}. */
    enum Act {
        ANSWER,
        HANG,
        CRASH,
        FLOOD,
        FORK,
        LINGER,
        LIMIT
    }

    enum Conduct {
        WAIT,
        CANCEL,
        STEER,
        /** Closes its end of the pipes or the socket, without a word. */
        VANISH,
        SIGTERM,
        SIGKILL
    }

    /** {@code calm} leaves out whatever ends a server. */
    static Call draw(Random random, int number, Door door, boolean calm) {
        Act act = act(random, door == Door.MCP);
        int fatal = calm ? 0 : 1;
        Conduct conduct = pick(
                random,
                Conduct.values(),
                act == Act.HANG ? 25 : 170,
                24,
                act == Act.HANG ? 24 : 12,
                door == Door.PROXY ? 8 : 2 * fatal,
                fatal,
                5 * fatal);
        return new Call(
                number,
                act,
                conduct,
                random.nextInt(7) == 0,
                random.nextBoolean() ? -1 : random.nextInt(80),
                random.nextInt(12));
    }

    /** Whoever steps in finds a hanging agent every other time, so that even a short soak meets running jobs. */
    static Call drawBackground(Random random, int number, int turn) {
        List<Conduct> conducts = List.of(Conduct.SIGKILL, Conduct.STEER, Conduct.WAIT, Conduct.SIGTERM, Conduct.CANCEL);
        Conduct conduct = conducts.get(turn % conducts.size());
        boolean hangs = conduct != Conduct.WAIT && turn / conducts.size() % 2 == 0;
        return new Call(
                number,
                hangs ? Act.HANG : act(random, true),
                conduct,
                random.nextInt(4) == 0,
                random.nextBoolean() ? -1 : random.nextInt(80),
                random.nextInt(12));
    }

    /** Over MCP and in the background. */
    boolean isolated() {
        return write && variant % 5 > 1;
    }

    String prompt() {
        return "soak:" + number + ":" + act + ":";
    }

    String answer() {
        return "Answer " + number + ".";
    }

    /** Whatever it was doing, a stand-in that reads this answers with {@link #steeredAnswer}. */
    String message() {
        return "soak:" + number + ":STEERED:";
    }

    String steeredAnswer() {
        return answer() + " Steered.";
    }

    private static Act act(Random random, boolean hasFallback) {
        return pick(random, Act.values(), 56, 8, 10, 6, 14, 3, hasFallback ? 3 : 0);
    }

    private static <T> T pick(Random random, T[] choices, int... weights) {
        int left = random.nextInt(IntStream.of(weights).sum());
        int index = 0;
        while (left >= weights[index]) {
            left -= weights[index++];
        }
        return choices[index];
    }
}
