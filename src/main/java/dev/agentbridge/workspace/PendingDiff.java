package dev.agentbridge.workspace;

import dev.agentbridge.model.Gathered;
import java.util.List;

/**
 * The changes in a repository that the user has not committed, or has made since a ref.
 *
 * @param tooLarge the changed files that the diff only names
 * @param others the diff without the lines that name those files
 */
public record PendingDiff(Gathered.Diff diff, List<String> tooLarge, Gathered.Diff others) {}
