package dev.agentbridge.rpc;

import java.util.LinkedHashMap;
import java.util.Map;

/** A JSON-RPC error response. The message names the cause and the fix, since clients show it as it is. */
public final class RpcError extends RuntimeException {
    public static final int PARSE_ERROR = -32700;
    public static final int INVALID_REQUEST = -32600;
    public static final int UNKNOWN_METHOD = -32601;
    public static final int INVALID_PARAMS = -32602;
    public static final int INTERNAL = -32603;
    public static final int LOGIN_NEEDED = -32000;
    public static final int NOT_FOUND = -32002;

    private final Map<String, Object> fields = new LinkedHashMap<>();

    public RpcError(int code, String message) {
        super(message, null, false, false);
        fields.put("code", code);
        fields.put("message", message);
    }

    public RpcError(int code, String message, Object data) {
        this(code, message);
        fields.put("data", data);
    }

    Map<String, Object> fields() {
        return fields;
    }
}
