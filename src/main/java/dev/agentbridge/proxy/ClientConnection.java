package dev.agentbridge.proxy;

import com.sun.net.httpserver.HttpExchange;
import dev.agentbridge.model.Refusal;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.InaccessibleObjectException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;

/**
 * Tells whether the client of a request is still connected, without writing to it.
 *
 * <p>A streaming response finds that out when a ping fails. A non-streaming response can send nothing until its status
 * is known, and the JDK's server has no method that reports a closed connection. So this class reads from the request's
 * socket, which it reaches through the server's private fields. The jar's manifest opens that package to us.
 */
final class ClientConnection {
    private static final String PACKAGE = "sun.net.httpserver";

    /** The fields that lead from an exchange to its socket. */
    private final List<Field> path = new ArrayList<>();

    /**
     * Looks up the server's private fields.
     *
     * @throws Refusal if this JVM hides the socket, because a job could then go on writing files after its client left
     */
    ClientConnection() {
        try {
            follow("HttpExchangeImpl", "impl");
            follow("ExchangeImpl", "connection");
            follow("HttpConnection", "chan");
        } catch (ReflectiveOperationException | InaccessibleObjectException e) {
            throw new Refusal("On this Java the proxy could not notice that a client has left (" + e
                    + "). Start it with" + " the installed launcher or `java -jar`, on an OpenJDK build.");
        }
    }

    /**
     * Checks that the client is still connected. Call this only on the request's own thread, after its body has been
     * read.
     *
     * @throws IOException if the client has closed its side of the connection
     */
    void requireOpen(HttpExchange exchange) throws IOException {
        SocketChannel socket = socketOf(exchange);
        int read;
        socket.configureBlocking(false);
        try {
            read = socket.read(ByteBuffer.allocate(64 * 1024));
        } finally {
            socket.configureBlocking(true);
        }
        if (read < 0) {
            throw new IOException("The client has closed the connection");
        }
        if (read > 0) {
            // We have just consumed part of a pipelined request. When the connection closes, HTTP requires the client
            // to send that request again on a new one.
            exchange.getResponseHeaders().set("Connection", "close");
        }
    }

    private void follow(String type, String name) throws ReflectiveOperationException {
        Field field = Class.forName(PACKAGE + "." + type).getDeclaredField(name);
        field.setAccessible(true);
        path.add(field);
    }

    private SocketChannel socketOf(HttpExchange exchange) {
        Object reached = exchange;
        try {
            for (Field field : path) {
                reached = field.get(reached);
            }
        } catch (IllegalAccessException e) {
            throw new IllegalStateException("The fields were made accessible at the start", e);
        }
        return (SocketChannel) reached;
    }
}
