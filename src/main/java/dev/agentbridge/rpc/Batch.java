package dev.agentbridge.rpc;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Collects the responses to a batch, and sends them as one list once every message in the batch has been dealt with.
 */
final class Batch implements RpcChannel.ReplyTo {
    private final List<Object> responses = new ArrayList<>();
    private final Consumer<Object> out;
    private int unsettled;

    Batch(int messages, Consumer<Object> out) {
        this.unsettled = messages;
        this.out = out;
    }

    @Override
    public synchronized void settle(@Nullable Object response) {
        if (response != null) {
            responses.add(response);
        }
        unsettled--;
        if (unsettled == 0 && !responses.isEmpty()) {
            out.accept(responses);
        }
    }
}
