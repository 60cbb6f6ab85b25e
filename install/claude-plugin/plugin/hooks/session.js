// What the plugin remembers while this Claude Code runs.

/** @typedef {import("claude-code").EngineInterface} Engine */
/** @typedef {{ agent: string, write: boolean, whilePlanning?: boolean }} Agreement */
/**
 * Who could take a plan or a subagent. With a choice and no question, the user has agreed already.
 * @typedef {{ choices: { title: string, agent: string }[], question?: string, note?: string, check?: string }} EarlyOffer
 */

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
  /** What another agent is to do if it takes this turn, where the conversation doesn't say. @type {string | undefined} */
  task: undefined,
  /** The prompt with which Claude Code last continued by itself at a reset. @type {string | undefined} */
  continuation: undefined,
};

/**
 * Returns what the user has agreed to in the present conversation, if anything. In plan mode the question can offer no
 * edits, so that answer lapses when they leave the mode.
 *
 * @param {Engine} $ @returns {Promise<Agreement | undefined>}
 */
export async function agreement($) {
  const { agreed } = session;
  if (agreed?.conversation !== (await $.session.id())) return undefined;
  const { agent, write, whilePlanning } = agreed;
  return whilePlanning && (await isPlanning($)) === false ? undefined : { agent, write, whilePlanning };
}

/** Returns undefined if Claude Code doesn't tell its mode. @param {Engine} $ */
export async function isPlanning($) {
  const mode = await permissionMode($);
  if (mode !== undefined) return mode === "plan";
  // Before 2.1.333, the mode shows only in the reason why a write wouldn't be allowed. Asking writes nothing.
  const input = { file_path: `${await $.session.root()}/file`, content: "" };
  const verdict = await $.tool.check({ tool: "Write", input }).catch(() => undefined);
  return verdict?.reason?.endsWith("while in plan mode.") || undefined;
}

/** @param {Engine} $ */
export async function permissionMode($) {
  return (await $.state.get({ plugin: "engine", key: "mode" })).value;
}

/** @param {string} directory @param {string} root */
export function isWithin(directory, root) {
  return `${directory}/`.replaceAll("\\", "/").startsWith(`${root}/`.replaceAll("\\", "/"));
}

/** Adds a text to the conversation that only Claude sees. @param {Engine} $ @param {string} text */
export async function tellClaude($, text) {
  await $.session.append({ message: { type: "user", content: [{ type: "text", text }] } });
}
