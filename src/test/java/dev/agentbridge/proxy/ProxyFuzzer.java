package dev.agentbridge.proxy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.Headers;
import dev.agentbridge.Wiring;
import dev.agentbridge.fuzz.Playground;
import dev.agentbridge.model.Access;
import dev.agentbridge.model.JobRequest;
import dev.agentbridge.model.ModelList;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.model.Status;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * Headers, a blank line and a body become either a 4xx error or a brief that stays in the base and under the proxy's
 * mode. The JDK's server reads HTTP itself, so the input starts where it hands over.
 */
public final class ProxyFuzzer {
    private static final Playground PLAYGROUND = new Playground();
    private static final ProxySettings SETTINGS = ProxySettings.read(
            PLAYGROUND.sandbox().set(ProxySettings.MODE, "ask").environment());
    private static final Guard GUARD = new Guard(8765, "token");
    private static final ModelList LISTED =
            new ModelList(Status.OK, List.of(new ModelList.Model("composer-2", "Composer 2", true, false)), true, null);
    private static final JobRequests REQUESTS = new JobRequests(
            new Wiring(Wiring.VENDORS).bridge(PLAYGROUND.sandbox().environment()),
            SETTINGS,
            new WorkspaceHeader(SETTINGS.base(), PLAYGROUND.sandbox().home()),
            new Models(() -> LISTED, null, Duration.ofSeconds(5)));

    private ProxyFuzzer() {}

    public static void fuzzerTestOneInput(byte[] input) {
        String[] parts = new String(input, ISO_8859_1).split("\n\n", 2);
        Optional<String> head = PLAYGROUND.confined(parts[0]);
        if (parts.length == 2 && head.isPresent()) {
            Headers headers = headers(head.get());
            rejectedOrServed(() -> GUARD.checkSource(headers));
            rejectedOrServed(() -> GUARD.checkToken(headers));
            rejectedOrServed(() -> admit(headers, parts[1].getBytes(ISO_8859_1)));
        }
    }

    private static void admit(Headers headers, byte[] body) {
        MessageRequest request = MessageRequest.parse(body, true);
        JobRequest asked = REQUESTS.from(request, Caller.of(headers, request), headers);
        assertThat(asked.task()).isNotBlank();
        assertThat(asked.access()).isEqualTo(Access.READ);
        assertThat(asked.directory()).startsWithRaw(SETTINGS.base());
        assertThat(MessageRequest.conversation(body).estimatedTokens()).isPositive();
    }

    private static void rejectedOrServed(Runnable step) {
        try {
            step.run();
        } catch (ApiError e) {
            assertThat(e.kind().status).isBetween(400, 499);
        } catch (Refusal e) {
            assertThat(e.getMessage()).isNotBlank();
        }
    }

    private static Headers headers(String head) {
        Headers headers = new Headers();
        head.lines()
                .map(line -> line.split(": ", 2))
                .filter(pair -> pair.length == 2)
                .forEach(pair -> headers.add(pair[0], pair[1]));
        return headers;
    }
}
