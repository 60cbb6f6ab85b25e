// Has another agent answer for Claude's subagents that only read. The jar decides which those are.

import { isRunningOut } from "./caps.js";
import { ask, follow, noteFault } from "./jar.js";
import { PATIENCE_MS, pick, withdrawQuestions } from "./question.js";
import { isWithin, permissionMode, session } from "./session.js";

/** @typedef {import("./session.js").Engine} Engine */
/** @typedef {import("claude-code").AgentSpawnInput} Spawn */
/** @typedef {import("claude-code").AgentSpawnResult} Spawned */
/** @typedef {{ type: string, source: string, title: string, task: string, session?: string }} Subagent */

/** In auto mode, Claude Code drops a subagent's last words, and asks it in one more step to report with this tool. */
export const HAND_BACK = "SubagentHandback";

/** The subagents that another agent may yet answer for, by their ids. @type {Map<string, Subagent>} */
const candidates = new Map();
/** The answers that we gave in a subagent's present turn. @type {Map<string, { text: string, handedBack: boolean }>} */
const answers = new Map();
/** The ids of the subagents that were started in auto mode. @type {Set<string>} */
const inAutoMode = new Set();
/** The subagents that are being started, whose ids we don't know yet. @type {Set<Promise<unknown>>} */
const starting = new Set();
/** What the user answered, and in which conversation. With no agent, the subagents stay with Claude. */
let choice = { conversation: "", agent: /** @type {string | undefined} */ (undefined) };
let lastNote = "";

/**
 * Notes a new subagent, and asks the user about it if the time has come.
 *
 * @param {Engine} $ @param {Spawn} e @param {() => Promise<Spawned>} start
 */
export async function spawn($, e, start) {
  // These draw on more than their task, or work somewhere else than the conversation does.
  if (e.fork || e.isTeammate || e.workflow || e.resume || e.parentAgentId || e.cwd) return await start();
  const subagent = { type: e.subagentType, source: e.provider.plugin, title: e.description, task: e.prompt };
  await askOnce($, subagent).catch((error) => noteFault($, error));
  const started = start().then((spawned) => {
    if (spawned.agentId) candidates.set(spawned.agentId, subagent);
    if (spawned.agentId && e.permissionMode === "auto") inAutoMode.add(spawned.agentId);
    return spawned;
  });
  starting.add(started);
  return await started.finally(() => starting.delete(started));
}

/** A later message to a subagent goes on in the session that answered its first. @param {string} id @param {string} text */
export function beginSubagentTurn(id, text) {
  answers.delete(id);
  const subagent = candidates.get(id);
  if (subagent?.session) subagent.task = text;
}

/** Takes back the user's yes for this conversation, and returns what to tell them. */
export function keepSubagents() {
  const hadAgreed = choice.agent !== undefined;
  choice.agent = undefined;
  return hadAgreed ? " Claude runs its reading subagents again." : "";
}

/**
 * Returns what to answer in Claude's place at this step of a subagent, or undefined if Claude is to answer.
 *
 * @param {Engine} $ @param {string} id @param {boolean} first true for the first step of its turn
 * @returns {Promise<{ text: string, handBack: boolean } | undefined>}
 */
export async function answerFor($, id, first) {
  const given = answers.get(id);
  if (given) {
    const handBack = !given.handedBack && (inAutoMode.has(id) || (await permissionMode($)) === "auto");
    given.handedBack ||= handBack;
    // Otherwise a message has reached the subagent in mid-turn, which the other agent has not seen.
    if (handBack || given.handedBack) return { text: given.text, handBack };
    answers.delete(id);
    candidates.delete(id);
  }
  if (!first) return undefined;
  await Promise.allSettled(starting);
  const subagent = candidates.get(id);
  // Once Claude has answered for a subagent, the other agent would lack what Claude found.
  candidates.delete(id);
  const task = subagent?.task && (await withFolder($, id, subagent.task));
  if (!subagent || !task) return undefined;
  const agent = choice.conversation === (await $.session.id()) ? choice.agent : undefined;
  const reply = follow($, "answer", { agent, subagent: { ...subagent, task } });
  let text = "";
  let piece = await reply.next();
  for (; !piece.done; piece = await reply.next()) text += piece.value;
  const { status, complaint, note, sessionId, hasReceipt } = piece.value;
  if (!status) throw new Error(complaint || "It was stopped.");
  if (note && note !== lastNote) $.ui.log(note);
  lastNote = note ?? "";
  // An answer that broke off before its receipt is not whole, so Claude runs the subagent itself.
  if (status !== "ok" || !hasReceipt) return undefined;
  if (sessionId) candidates.set(id, { ...subagent, session: sessionId });
  answers.set(id, { text, handedBack: false });
  return { text, handBack: false };
}

/**
 * Subagents often start together, and Claude Code stops a hook that waits for another hook. So each one asks, and the
 * first answer takes the other questions back.
 *
 * @param {Engine} $ @param {Subagent} subagent
 */
async function askOnce($, subagent) {
  const conversation = await $.session.id();
  const wasAsked = () => choice.conversation === conversation;
  if (wasAsked() || !session.interactive || !session.prompted || !isRunningOut()) return;
  /** @type {import("./session.js").EarlyOffer} */
  const { question, choices } = await ask($, "subagent", { subagent, mayAsk: true });
  if (!question || wasAsked()) return;
  const options = [
    { label: "Keep them with Claude", agent: undefined },
    ...choices.map(({ title, agent }) => ({ label: `Send them to ${title}`, agent })),
  ];
  const answer = await pick($, { header: "Subagents", question, options, until: Date.now() + PATIENCE_MS });
  if (wasAsked()) return;
  choice = { conversation, agent: typeof answer === "string" ? undefined : answer.agent };
  withdrawQuestions();
}

/**
 * The other agent works in the project's root, so it is told if the subagent would have worked in a folder below that.
 * Returns undefined for a subagent that works anywhere else.
 *
 * @param {Engine} $ @param {string} id @param {string} task
 */
async function withFolder($, id, task) {
  const root = await $.session.root();
  const folder = (await $.agent.list()).find((agent) => agent.id === id)?.cwd ?? root;
  if (folder === root) return task;
  return isWithin(folder, root) ? `${task}\n\n(Work in ${folder}. Relative paths start there.)` : undefined;
}
