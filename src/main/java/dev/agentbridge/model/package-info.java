/** The data types that every layer shares. This package depends only on the JDK. */
@NullMarked
package dev.agentbridge.model;

import org.jspecify.annotations.NullMarked;
