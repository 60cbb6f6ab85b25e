// Passes each request of the conversation on to Claude, and answers in Claude's place when it can't or shouldn't.

import { build, holdEarlyPrompt, isPlanApproved } from "./build.js";
import { fullUntil, lastReset, noteCaps } from "./caps.js";
import { carryOn, offerAt } from "./carry-on.js";
import { continueInClaude, isAway, isPaying, keepAway, noteRefusal, noteStep, wasAskedInVain } from "./full-cap.js";
import { noteFault } from "./jar.js";
import { session } from "./session.js";
import { answerFor, HAND_BACK } from "./subagents.js";

/** @typedef {import("./session.js").Engine} Engine */
/** @typedef {import("claude-code").TurnStepChunk} Chunk */
/** @typedef {import("claude-code").TurnStepInput} Step */
/** @typedef {import("claude-code").TurnStepResult} Result */

const NOTHING_LEFT = "**agent-bridge**: Another agent has finished that work, so there is nothing to continue.";
const SUBAGENT_STOPPED = "agent-bridge stopped this subagent before it was done, because Claude's cap is used up.";
const BROKE_OFF = "agent-bridge failed here, and `agent-bridge doctor` says why. /bridge jobs shows what was done.";
const FAULT = "agent-bridge failed, and `agent-bridge doctor` says why. /bridge back returns to Claude.";

/**
 * @param {Engine} $ @param {Step} e @param {import("claude-code").StreamNext<"turn.step">} next
 * @returns {AsyncGenerator<Chunk, Result>}
 */
export async function* step($, e, next) {
  if (e.agentId) {
    const answer = await answerFor($, e.agentId, e.index === 0).catch((error) => {
      return next.signal.aborted ? undefined : noteFault($, error);
    });
    if (next.signal.aborted) return unanswered(e);
    if (answer) return yield* answer.handBack ? handBack(e, answer.text) : end(e, yield* say(answer.text));
    // A subagent in the background would otherwise go on at the user's expense.
    if (isAway()) return yield* end(e, yield* say(SUBAGENT_STOPPED));
  } else {
    const waits = e.index === 0 && (await holdEarlyPrompt($));
    if (waits) return yield* end(e, yield* say(waits));
    if (isPlanApproved()) {
      const built = yield* reply($, build($, next.signal), next.signal);
      if (next.signal.aborted) return unanswered(e);
      if (built.text) return yield* end(e, built.text);
    }
    // Claude Code may have set itself to continue before we could hold its refusal back.
    if (e.index === 0 && session.doneElsewhere) return yield* end(e, yield* say(NOTHING_LEFT));
    const own = yield* reply($, keepAway($, e.index === 0), next.signal);
    if (next.signal.aborted) return unanswered(e);
    // A fault must not send a prompt to Claude that the user wants to keep from it.
    if (own.done !== false) return yield* end(e, own.text || (yield* say(FAULT)));
    if (own.text) {
      // Claude would not see what we have said in this step, so it gets a turn of its own.
      continueInClaude($);
      return yield* end(e, own.text);
    }
  }
  const sentAt = Date.now();
  const stream = next(e);
  // When Claude refuses a request at a usage limit, the error is one engine chunk. If we pass it on, Claude Code shows
  // its banner, ends the turn and sets itself to continue at the reset. So we hold such chunks back while a cap is full.
  const held = [];
  let flowing = false;
  let item = await stream.next();
  for (; !item.done; item = await stream.next()) {
    held.push(item.value);
    flowing ||= item.value.kind !== "engine" || Boolean(e.agentId) || isPaying() || !(await fullUntil($));
    if (flowing) yield* held.splice(0);
  }
  const result = item.value;
  const answered = result.stopReason !== null;
  const { rateLimits } = await $.session.usage();
  noteStep(lastReset(rateLimits), answered);
  const stored = noteCaps($, rateLimits);
  // Only a turn's last step waits for the readings to be stored, because Claude Code may exit after that step.
  if (result.stopReason !== "tool_use") await stored;
  if (answered && !e.agentId) Object.assign(session, { answeredAt: sentAt, agreed: undefined });
  if (!answered && !e.agentId && !next.signal.aborted) {
    const other = yield* reply($, afterRefusal($, held.length > 0), next.signal);
    // Esc stops everything, so the refusal must not set Claude Code to continue.
    if (next.signal.aborted) return result;
    session.doneElsewhere = other.done === true;
    // If the work isn't done, the refusal follows what we have said, and Claude Code continues at the reset. Without
    // a window it never does, and would print the refusal in place of the receipt.
    if (other.text && (other.done || !session.interactive)) return yield* end(e, other.text);
  }
  yield* held;
  return result;
}

/**
 * @param {Engine} $ @param {boolean} certain false if the jar must first look up what the error was
 * @returns {AsyncGenerator<string, boolean>}
 */
async function* afterRefusal($, certain) {
  const resetsAt = await fullUntil($);
  const offer = await offerAt($, { cause: certain ? "LIMIT" : "UNKNOWN", resetsAt });
  if (offer.isLimit) noteRefusal();
  if (offer.question && wasAskedInVain()) return false;
  return (yield* carryOn($, { cause: "LIMIT", resetsAt }, offer)) === "done";
}

/**
 * Yields the texts as a reply. `done` is what their source returned, or undefined if it failed.
 *
 * @param {Engine} $ @param {AsyncGenerator<string, boolean>} texts @param {AbortSignal} signal
 * @returns {AsyncGenerator<Chunk, { text: string, done?: boolean }>}
 */
async function* reply($, texts, signal) {
  let text = "";
  try {
    let piece = await texts.next();
    for (; !piece.done && !signal.aborted; piece = await texts.next()) text += yield* say(piece.value);
    return { text, done: piece.done ? piece.value : undefined };
  } catch (error) {
    if (signal.aborted) return { text };
    await noteFault($, error);
    // A reply that has begun would otherwise pass for a whole one.
    return { text: text && text + (yield* say(`\n\n${BROKE_OFF}`)) };
  } finally {
    await texts.return(false);
  }
}

/** @param {string} text @returns {Generator<Chunk, string>} */
function* say(text) {
  yield { kind: "text", index: 0, text };
  return text;
}

/** @param {Step} e @param {string} answer @returns {Generator<Chunk, Result>} */
function* end(e, answer) {
  yield { kind: "stop", stopReason: "end_turn", usage: null };
  return { ...unanswered(e), answer, stopReason: "end_turn" };
}

/** @param {Step} e @param {string} message @returns {Generator<Chunk, Result>} */
function* handBack(e, message) {
  const id = `toolu_${e.turnId.replaceAll("-", "")}_${e.index}`;
  yield { kind: "tool", index: 0, id, name: HAND_BACK };
  yield { kind: "input", index: 0, json: JSON.stringify({ message }) };
  yield { kind: "stop", stopReason: "tool_use", usage: null };
  return { ...unanswered(e), toolUses: [{ name: HAND_BACK, input: { message } }], stopReason: "tool_use" };
}

/** @param {Step} e @returns {Result} */
function unanswered({ turnId, index }) {
  return { turnId, index, answer: "", toolUses: [], stopReason: null, usage: null };
}
