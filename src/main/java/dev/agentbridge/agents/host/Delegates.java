package dev.agentbridge.agents.host;

import dev.agentbridge.agents.Descriptor;
import dev.agentbridge.text.Excerpts;
import java.util.List;
import java.util.stream.Stream;

/**
 * The agents of the other vendors, as one host may use them. Having a CLI installed is not consent to send it code, so
 * only the first group may be in a text that makes a model delegate, or in a rule that lets a call run unasked.
 *
 * @param agreed the installed agents that the user lets take work, the preferred one first
 * @param onRequest the installed agents about which the user has said nothing, since they have no list
 * @param leftOut the installed agents that the user has decided against
 * @param absent the agents that are not installed, or that the user's {@code allowed_agents} forbids
 */
public record Delegates(
        List<Descriptor> agreed, List<Descriptor> onRequest, List<Descriptor> leftOut, List<Descriptor> absent) {

    /** Returns the agents for which we suggest permissions: the agreed ones, or else the only other one that there is. */
    public List<Descriptor> suggested() {
        return agreed.isEmpty() && onRequest.size() == 1 ? onRequest : agreed;
    }

    public List<Descriptor> notAgreed() {
        return Stream.of(onRequest, leftOut, absent).flatMap(List::stream).toList();
    }

    /** Returns the agreed agents that come after the preferred one. */
    public List<Descriptor> runnersUp() {
        return agreed.stream().skip(1).toList();
    }

    /** Formats the agents' titles, such as {@code Cursor and Codex}. */
    public static String titles(List<Descriptor> agents, String conjunction) {
        return Excerpts.listed(agents.stream().map(Descriptor::title).toList(), conjunction);
    }
}
