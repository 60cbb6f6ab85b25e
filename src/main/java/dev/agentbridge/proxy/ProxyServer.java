package dev.agentbridge.proxy;

import com.sun.net.httpserver.HttpServer;
import dev.agentbridge.config.Environment;
import dev.agentbridge.core.Bridge;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Target;
import dev.agentbridge.process.Daemons;
import dev.agentbridge.store.OpenWrites;
import java.io.IOException;
import java.io.PrintStream;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** A proxy that is listening. It creates the proxy's parts and owns their threads. */
final class ProxyServer implements AutoCloseable {
    /** This is far more than the jobs that the core runs and queues, so that a client gets the core's refusal first. */
    private static final int MOST_REQUESTS = 512;

    private final HttpServer http;
    private final Console console;
    private final ExecutorService handlers = new ThreadPoolExecutor(
            0, MOST_REQUESTS, 1, TimeUnit.MINUTES, new SynchronousQueue<>(), Daemons.named("proxy-request"));

    ProxyServer(ProxySettings settings, Environment environment, Bridge bridge, PrintStream terminal, Timing timing) {
        String token = ProxyToken.obtain(environment);
        ClientConnection connection = new ClientConnection();
        http = bind(settings.port());
        console = new Console(terminal);
        OpenWrites openWrites = bridge.openWrites();
        openWrites.prune();
        Models models = new Models(
                () -> bridge.models(Target.parse(JobRequests.AGENT)), settings.defaultModel(), timing.modelList());
        JobRequests jobRequests =
                new JobRequests(bridge, settings, new WorkspaceHeader(settings.base(), environment.userHome()), models);
        SharedJobs jobs = new SharedJobs(bridge, openWrites, environment.clock());
        MessagesRoute messages = new MessagesRoute(bridge, jobRequests, jobs, connection, console, timing);
        Guard guard = new Guard(port(), token);
        http.createContext("/", new Router(settings, guard, new StallGuard(timing.stall()), console, messages, models));
        http.setExecutor(handlers);
        http.start();
    }

    int port() {
        return http.getAddress().getPort();
    }

    @Override
    public void close() {
        http.stop(0);
        handlers.shutdownNow();
        console.close();
    }

    private static HttpServer bind(int port) {
        // The JDK's server takes these settings only as system properties. Without the first, a small event can wait 40
        // ms for a TCP acknowledgement.
        System.setProperty("sun.net.httpserver.nodelay", "true");
        // A request must arrive within this many seconds, so that a connection that stops half-way frees its thread.
        System.setProperty("sun.net.httpserver.maxReqTime", "60");
        try {
            InetAddress loopback = InetAddress.getAllByName(ProxySettings.ADDRESS)[0];
            return HttpServer.create(new InetSocketAddress(loopback, port), MOST_REQUESTS);
        } catch (IOException e) {
            boolean busy =
                    e instanceof BindException && String.valueOf(e.getMessage()).contains("in use");
            String cause = busy
                    ? "Port " + port + " is already in use, perhaps by another proxy: see " + ProxySettings.url(port)
                            + "/health."
                    : "Can't listen on port " + port + ": " + e.getMessage() + ".";
            throw new Refusal(cause + " Choose another with --port N, or one for this project with --port project.");
        }
    }
}
