/** The core as the doors see it, and its assembly. No part of it names a vendor. */
@NullMarked
package dev.agentbridge.core;

import org.jspecify.annotations.NullMarked;
