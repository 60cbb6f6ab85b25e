package dev.agentbridge.soak;

import dev.agentbridge.testing.Sandbox;
import java.io.IOException;
import java.util.List;

enum Door {
    MCP,
    ACP,
    PROXY;

    /** {@code wrapper} goes before the server's command line. {@code claude} picks the agent of an ACP server. */
    Server open(Sandbox sandbox, List<String> wrapper, boolean claude) throws IOException {
        return switch (this) {
            case MCP -> new SoakedMcp(sandbox, wrapper);
            case ACP -> new SoakedAcp(sandbox, wrapper, claude ? "claude" : "cursor");
            case PROXY -> new SoakedProxy(sandbox, wrapper);
        };
    }
}
