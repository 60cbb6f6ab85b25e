package dev.agentbridge.cli.terminal;

import dev.agentbridge.model.Cancellation;
import java.lang.reflect.Proxy;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Catches a signal the first time that it arrives. The second time, the signal ends the process as usual.
 *
 * <p>A shutdown hook would not do, because it would race with the hook that ends all jobs as interrupted. The JDK's
 * only signal API is {@code sun.misc.Signal}, which we reach by reflection because javac always warns about it.
 */
public final class StopSignal implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(StopSignal.class);

    private final String name;
    private final Cancellation arrived = new Cancellation();
    private volatile @Nullable Object previousHandler;

    /** Starts catching the signal with this name, such as {@code INT} for Ctrl-C. */
    public StopSignal(String name) {
        this.name = name;
        try {
            // The proxy can ignore which method was called, because only the handler's one method ever is.
            previousHandler = handleWith(Proxy.newProxyInstance(
                    null, new Class<?>[] {Class.forName("sun.misc.SignalHandler")}, (handler, method, signal) -> {
                        arrive();
                        return null;
                    }));
        } catch (ReflectiveOperationException e) {
            LOG.debug("SIG{} will end the job as interrupted", name, e);
        }
    }

    /** Runs the action when the signal arrives, or at once if it has arrived already. */
    public void onArrival(Runnable action) {
        arrived.onCancel(action);
    }

    @Override
    public void close() {
        Object previous = previousHandler;
        try {
            if (previous != null) {
                handleWith(previous);
            }
        } catch (ReflectiveOperationException e) {
            LOG.debug("Could not restore the handler of SIG{}", name, e);
        }
    }

    private void arrive() {
        close();
        arrived.cancel();
    }

    private Object handleWith(Object handler) throws ReflectiveOperationException {
        Class<?> signal = Class.forName("sun.misc.Signal");
        return signal.getMethod("handle", signal, Class.forName("sun.misc.SignalHandler"))
                .invoke(null, signal.getConstructor(String.class).newInstance(name), handler);
    }
}
