package dev.agentbridge.rpc;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Gathers the responses to a batch, which go out as one list when each of its messages is settled. */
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
