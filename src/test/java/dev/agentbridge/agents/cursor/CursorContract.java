package dev.agentbridge.agents.cursor;

import static dev.agentbridge.testing.StandIn.print;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.agentbridge.agents.AgentContract;
import dev.agentbridge.testing.CursorStream;

/** The contract, in the words that both builds of Cursor's CLI use. */
abstract class CursorContract extends AgentContract {
    @Override
    protected ObjectNode init() {
        return CursorStream.init();
    }

    @Override
    protected String says(String text) {
        return "case \" $* \" in *' --stream-partial-output '*)\n" + print(CursorStream.delta(text)) + "esac\n"
                + print(CursorStream.message(text));
    }

    @Override
    protected ObjectNode result(String text) {
        return CursorStream.result(text);
    }

    @Override
    protected String hitsLimit() {
        return CursorStream.hitsLimit();
    }
}
