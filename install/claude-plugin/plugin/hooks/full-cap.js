// Claude may go on answering when a cap is used up: for a moment to wrap up its turn, or for as long as the user's paid
// credit lasts. Claude Code doesn't tell a plugin which it is. This module offers another agent then, and after a yes
// it keeps the conversation away from Claude until the reset.

import { fullUntil, loginName, storedFullUntil } from "./caps.js";
import { carryOn, offerAt, take, wait } from "./carry-on.js";
import { noteFault } from "./jar.js";
import { names } from "./jobs.js";
import { PATIENCE_MS } from "./question.js";
import { agreement, session } from "./session.js";
import { show } from "./status-line.js";

/** @typedef {import("./session.js").Engine} Engine */
/**
 * A conversation that stays away from Claude. It is kept in a file, so that it outlasts a restart.
 * @typedef {{ until: number, resetTime: string, agreed?: import("./session.js").Agreement }} Away
 */

const STAY = "Stay with Claude";
const BACK = "/bridge back returns to Claude, which may bill paid usage.";
/** Stands for a conversation in the name of the file which says that the user stays with Claude. */
const DECLINED = "declined";
/** If nobody can take over and no reset of theirs is known, we look again this much later. */
const LOOK_AGAIN_MS = 15 * 60_000;
const AFTER_RESET = "Your usage limit has reset. Continue the task, and do not repeat work that is already done.";
const NOT_SENT = "Claude's cap is used up, so this was not sent to Claude. Your next prompt asks again where to go on.";
const OUR_PROMPT = "Carry on with what is left of the task, if anything is.";
const FINISH =
  "Claude's turn ended at its usage limit, perhaps before the work was done. Finish what is left of the user's " +
  "last request. If nothing is left, say so and change nothing.";

/** @type {Away | undefined} */
let away;
/** When the cap that is used up resets, by the latest reading. */
let knownFullUntil = 0;
/** How many requests in a row Claude has answered although a cap was used up. */
let answersAtFull = 0;
/** The conversation for which there was nothing to offer, until when that holds, and what the user was told. */
let nothingToOffer = { conversation: "", until: 0, note: "", wasPaid: false };
/** The conversation whose last turn another agent failed at, and which Claude takes up at its reset. */
let owed = "";
/** The present turn. It is ours if we have started it, to have another agent finish the one before. */
let turn = { beganFull: false, asked: false, isOurs: false };

/** @param {Engine} $ */
export async function startWatchingCaps($) {
  knownFullUntil = await storedFullUntil($);
}

/** True if Claude has answered although a cap was full. A full cap then doesn't prove a usage limit. */
export function isPaying() {
  return answersAtFull > 0;
}

/** True while the user keeps this conversation away from Claude. */
export function isAway() {
  return away !== undefined && away.until > Date.now();
}

/** @param {number} until when the cap that is used up resets, or 0 @param {boolean} answered */
export function noteStep(until, answered) {
  knownFullUntil = until;
  if (answered) answersAtFull = until ? answersAtFull + 1 : 0;
}

export function noteRefusal() {
  answersAtFull = 0;
}

/** Looks up whether this conversation stays away from Claude. @param {Engine} $ @param {string} prompt */
export async function beginTurn($, prompt) {
  turn = { beganFull: knownFullUntil > Date.now(), asked: false, isOurs: prompt.includes(OUR_PROMPT) };
  owed = "";
  setAway($, await storedAway($));
  if (away?.agreed && !(await agreement($))) session.agreed = { ...away.agreed, conversation: await $.session.id() };
}

/** @param {Engine} $ */
export async function watchReset($) {
  if (!away || isAway()) return;
  setAway($, undefined);
  if (owed === (await $.session.id())) continueInClaude($);
}

/** Starts the turn in which Claude goes on after its reset. @param {Engine} $ */
export function continueInClaude($) {
  owed = "";
  $.prompt.submit({ text: AFTER_RESET }).catch((error) => noteFault($, error));
}

/**
 * Runs before each request to Claude, and answers in its place if the user wants that.
 *
 * @param {Engine} $ @param {boolean} first true for a turn's first request
 * @returns {AsyncGenerator<string, boolean>} yields the reply, and returns true if the request must not be sent
 */
export async function* keepAway($, first) {
  await watchReset($);
  // The answer that fills a cap is usually followed by a refusal, which gets a question of its own.
  if (!away && answersAtFull >= (first || turn.beganFull ? 1 : 2)) {
    const answer = await offerOnce($).catch((error) => noteFault($, error));
    // Esc is no decision to pay.
    if (answer === "dismissed") {
      yield NOT_SENT;
      return true;
    }
  }
  if (!away) return false;
  const { until, resetTime } = away;
  const held = `Claude's cap is used up until ${resetTime}, so this was not sent to Claude. ${BACK}`;
  if (!session.prompted) {
    yield held;
    return true;
  }
  /** @type {import("./carry-on.js").Stop} */
  const stop = { cause: "CAP_FULL", resetsAt: until };
  const offer = await offerAt($, stop);
  if (offer.isOff) {
    await returnToClaude($);
    return false;
  }
  const result = yield* carryOn($, stop, offer, turn.isOurs ? FINISH : undefined);
  session.doneElsewhere = result === "done";
  if (session.doneElsewhere) return true;
  if (until > Date.now()) {
    yield `\n\n${held}\n`;
    // After a failure the user may want to try again at once, so the prompt stays free.
    if (result === "failed") owed = await $.session.id();
    if (result === "failed" || !session.interactive) return true;
    // Claude has refused nothing, so Claude Code won't continue by itself.
    yield* wait($, "Claude Code", until);
  }
  setAway($, undefined);
  return false;
}

/** Makes the offer if the turn that Claude has just finished left a cap used up. @param {Engine} $ */
export async function afterTurn($) {
  if (away || !isPaying() || (await offerOnce($)) !== "away") return;
  // Only paid credit gets a turn started at a full cap, and Claude then does the whole of the work.
  if (turn.beganFull) return;
  $.prompt.submit({ text: OUR_PROMPT }).catch((error) => noteFault($, error));
}

/** True if the user was asked in this turn, and chose no other agent. */
export function wasAskedInVain() {
  return turn.asked && !away;
}

/** Ends the user's agreement, and returns what to tell them. @param {Engine} $ */
export async function returnToClaude($) {
  session.agreed = undefined;
  owed = "";
  const stored = await storedAway($);
  if (!stored) return "Your next prompt goes to Claude. If Claude is at its limit, you get the offer again.";
  await writeFile($, await $.session.id(), stored.until, "");
  await writeFile($, DECLINED, stored.until, "");
  setAway($, undefined);
  return "Your prompts go to Claude again. Until its reset, they may be billed as paid usage.";
}

/**
 * Makes the offer, unless it has been made. Returns "away" if the conversation stays away from Claude from now on.
 *
 * @param {Engine} $ @returns {Promise<"away" | "stays" | "dismissed">}
 */
async function offerOnce($) {
  // Claude Code forgets its readings after an answer that has none.
  const until = (await fullUntil($)) || (knownFullUntil > Date.now() ? knownFullUntil : 0);
  const conversation = await $.session.id();
  const before = nothingToOffer.conversation === conversation ? nothingToOffer : { until: 0, note: "", wasPaid: false };
  // Once Claude turns out to be on paid usage, there may be a wait to offer that there wasn't before.
  const isSettled = before.until > Date.now() && before.wasPaid === turn.beganFull;
  if (!until || !session.prompted || turn.asked || isSettled || (await findFile($, DECLINED))) return "stays";
  // This is set first, so that a jar that fails is not started again at every step.
  nothingToOffer = { conversation, until: Date.now() + LOOK_AGAIN_MS, note: before.note, wasPaid: turn.beganFull };
  const offer = await offerAt($, { cause: turn.beganFull ? "PAID" : "CAP_FULL", resetsAt: until });
  const choice = await take($, offer, STAY, Math.min(until, Date.now() + PATIENCE_MS));
  if (choice === "none" && !offer.waitsForHost) {
    if (offer.note && offer.note !== before.note) $.ui.log(offer.note);
    const again = Math.min(nothingToOffer.until, Date.parse(offer.othersBackAt ?? "") || until);
    nothingToOffer = { conversation, until: again, note: offer.note ?? "", wasPaid: turn.beganFull };
    return "stays";
  }
  nothingToOffer.until = 0;
  turn.asked = true;
  if (choice === "declined") await writeFile($, DECLINED, until, "");
  if (choice === "dismissed") return choice;
  if (choice === "declined" || choice === "unanswered") return "stays";
  setAway($, { until, resetTime: offer.resetTime ?? "", agreed: await agreement($) });
  await writeFile($, conversation, until, JSON.stringify(away));
  return "away";
}

/** @param {Engine} $ @param {Away | undefined} now */
function setAway($, now) {
  away = now;
  show($, { away: now ? `Another agent answers until ${now.resetTime}. ${BACK}` : "" });
}

/**
 * A conversation's file is empty once it has gone back to Claude.
 *
 * @param {Engine} $ @returns {Promise<Away | undefined>}
 */
async function storedAway($) {
  const file = await findFile($, await $.session.id());
  const text = file && (await $.fs.read(file));
  return text ? JSON.parse(text) : undefined;
}

/** Each file's name begins with the time until which it holds. @param {Engine} $ */
async function folder($) {
  return `claude-plugin/full-cap/${(await loginName($)) || "usual"}`;
}

/** @param {Engine} $ @param {string} conversation */
async function findFile($, conversation) {
  const place = await folder($);
  const name = (await names($, place)).find((each) => each.endsWith(`.${conversation}`) && !hasExpired(each));
  return name && `${session.home}/${place}/${name}`;
}

/** @param {Engine} $ @param {string} conversation @param {number} until @param {string} content */
async function writeFile($, conversation, until, content) {
  const place = await folder($);
  await $.fs.write(`${session.home}/${place}/${until}.${conversation}`, content);
  for (const name of (await names($, place)).filter(hasExpired)) {
    try {
      await $.fs.remove(`${session.home}/${place}/${name}`);
    } catch {
      // Another window may have removed it already, and before 2.1.333 a plugin can't remove a file.
    }
  }
}

/** @param {string} name */
function hasExpired(name) {
  return Number.parseInt(name, 10) <= Date.now();
}
