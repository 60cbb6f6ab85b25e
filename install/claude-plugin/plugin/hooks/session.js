// What the plugin remembers while this Claude Code runs.

/** @typedef {import("claude-code").EngineInterface} Engine */
/** @typedef {{ agent: string, write: boolean }} Agreement */

export const HOST = "claude";

export const session = {
  /** Our state directory. It is empty while the plugin is switched off. */
  home: "",
  /** The program and arguments that start the jar. @type {string[]} */
  launcher: [],
  interactive: false,
  /** True if this turn does what a person asked for, and not what a timer or a notification did. */
  prompted: false,
  /** The time at which the last request that Claude answered was sent. */
  answeredAt: 0,
  /** What the user chose when they were last asked. @type {Agreement & { conversation: string } | undefined} */
  agreed: undefined,
  /** True if another agent finished the last turn, which leaves Claude nothing to continue at its reset. */
  doneElsewhere: false,
  /** The prompt with which Claude Code last continued by itself at a reset. @type {string | undefined} */
  continuation: undefined,
};

/** Returns what the user has agreed to in the present conversation, if anything. @param {Engine} $ */
export async function agreement($) {
  const { agreed } = session;
  return agreed?.conversation === (await $.session.id()) ? { agent: agreed.agent, write: agreed.write } : undefined;
}
