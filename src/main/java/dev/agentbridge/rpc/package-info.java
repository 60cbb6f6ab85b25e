/** JSON-RPC with one message a line, for the doors that speak it. */
@NullMarked
package dev.agentbridge.rpc;

import org.jspecify.annotations.NullMarked;
