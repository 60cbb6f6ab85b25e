/** Knows each account's caps and limits, and chooses which agent can take some work. */
@NullMarked
package dev.agentbridge.core.plans;

import org.jspecify.annotations.NullMarked;
