package dev.agentbridge.store;

/**
 * The format of a place in the line of a workspace's writers. It lasts only as long as its server.
 *
 * @param root the bytes of the workspace's path, one in each char
 * @param holder what those behind it are told that they wait for
 */
public record LockHolderRecord(long number, String root, boolean repository, String holder) {}
