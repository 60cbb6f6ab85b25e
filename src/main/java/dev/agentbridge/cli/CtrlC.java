package dev.agentbridge.cli;

import dev.agentbridge.model.Cancellation;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Catches the first SIGINT; a second one ends the process as usual. A shutdown hook would race the one that ends all
 * jobs as interrupted. The JDK's only signal API is {@code sun.misc.Signal}, which javac always warns about,
 * hence the reflection.
 */
final class CtrlC implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(CtrlC.class);

    private final Cancellation pressed = new Cancellation();
    private volatile @Nullable Object previousHandler;

    CtrlC() {
        try {
            Runnable onSignal = this::press;
            MethodHandle run = MethodHandles.publicLookup()
                    .findVirtual(Runnable.class, "run", MethodType.methodType(void.class))
                    .bindTo(onSignal);
            previousHandler = handleWith(MethodHandleProxies.asInterfaceInstance(
                    Class.forName("sun.misc.SignalHandler"), MethodHandles.dropArguments(run, 0, Object.class)));
        } catch (ReflectiveOperationException e) {
            LOG.debug("Ctrl-C will end the job as interrupted", e);
        }
    }

    /** Runs at once if it has been pressed already. */
    void onPress(Runnable action) {
        pressed.onCancel(action);
    }

    @Override
    public void close() {
        Object previous = previousHandler;
        try {
            if (previous != null) {
                handleWith(previous);
            }
        } catch (ReflectiveOperationException e) {
            LOG.debug("Could not restore the SIGINT handler", e);
        }
    }

    private void press() {
        close();
        pressed.cancel();
    }

    private static Object handleWith(Object handler) throws ReflectiveOperationException {
        Class<?> signal = Class.forName("sun.misc.Signal");
        return signal.getMethod("handle", signal, Class.forName("sun.misc.SignalHandler"))
                .invoke(null, signal.getConstructor(String.class).newInstance("INT"), handler);
    }
}
