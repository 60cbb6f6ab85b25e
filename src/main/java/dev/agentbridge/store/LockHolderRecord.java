package dev.agentbridge.store;

/**
 * The format of one writer's ticket in the queue for a workspace. A ticket lasts only as long as its server.
 *
 * @param root the bytes of the workspace's path, one in each char
 * @param holder the label that the writers behind this one are shown while they wait
 */
public record LockHolderRecord(long number, String root, boolean repository, String holder) {}
