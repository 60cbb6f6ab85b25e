/** What is stored about each write to a workspace: its snapshots, its list of changes and its patch. */
@NullMarked
package dev.agentbridge.workspace.history;

import org.jspecify.annotations.NullMarked;
