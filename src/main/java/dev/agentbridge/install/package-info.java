/** Installs the program under the user's home, connects it to each host, checks the installation, and uninstalls it. */
@NullMarked
package dev.agentbridge.install;

import org.jspecify.annotations.NullMarked;
