package dev.agentbridge.store;

import dev.agentbridge.model.Target;
import org.jspecify.annotations.Nullable;

/** The stored form of a {@link Target}. */
record TargetRecord(
        String agent, @Nullable String model, @Nullable String account) {
    static TargetRecord of(Target target) {
        return new TargetRecord(target.agent(), target.model(), target.account());
    }

    Target read() {
        return new Target(agent, account, model);
    }
}
