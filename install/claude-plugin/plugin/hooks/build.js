// Has another agent build a plan that the user has approved, and then gives Claude one turn to review the result.

import { ask, follow, noteFault } from "./jar.js";
import { PATIENCE_MS, pick } from "./question.js";
import { session, tellClaude } from "./session.js";

/** @typedef {import("./session.js").Engine} Engine */
/** @typedef {import("./session.js").EarlyOffer} EarlyOffer */
/** A plan, and what the user wrote with their approval. @typedef {{ plan: string, remark?: string }} Approval */
/** An answer to the question. With no taker, Claude builds. @typedef {{ taker?: EarlyOffer["choices"][0], always?: boolean }} Answer */

const REVIEW = "Review the build of the plan.";
/** This is for another agent, if Claude is at its limit when the review is due. */
const REVIEW_ELSEWHERE =
  `${REVIEW}\n\nThe approved plan has been built already. Compare the uncommitted changes with it, ` +
  "mend small faults, and report larger ones. Don't build it again.";
const BUILD_YOURSELF = "agent-bridge: The user has chosen that you build this plan yourself, so don't delegate it.";
const NO_REVIEW = "The build can't be reviewed, and may have been undone. Go on with the user's last message instead.";
const ALSO_THEIR_MESSAGE = "The user wrote their last message during the build. Deal with that too.";
const HELD = "**agent-bridge**: Claude gets your message together with what the build has changed.";
const FOR_EVERY_PLAN = "Choose for every plan...";
const NOT_BUILT = "**agent-bridge**: Nobody is building the plan. To have Claude build it, tell it to go on.";
const CANCELLED =
  "The build is cancelled. /bridge jobs last shows what it had changed, and /bridge undo takes that back.";
/** The prompt with which Claude Code begins a new conversation after the approval that clears the context. */
const AFTER_CLEARING = "Implement the following plan:\n\n";
/** In that prompt, a pointer to the old conversation and the user's remark may follow the plan. */
const POINTER = "\n\nIf you need specific details from before exiting plan mode";
const REMARK = "\n\nUser feedback on this plan: ";

/** The plan that was approved since the last request. @type {Approval | undefined} */
let approved;
/** The conversation in which a plan was just turned down, which is also how the approval that clears it looks. */
let turnedDownIn = "";
/** The build that waits for its review. @type {{ job: string, conversation: string, holdsPrompt?: boolean } | undefined} */
let unreviewed;
/** The build that is under way. @type {import("./jar.js").End | undefined} */
let running;
/** The build that the user has cancelled, until Claude has been told of it. @type {string | undefined} */
let cancelled;
/** True if the present turn has been answered with a build. */
let builtInThisTurn = false;

/**
 * Notes how the user answered Claude's request to leave plan mode.
 *
 * @param {Engine} $ @param {{ plan?: string | null } | undefined} result undefined unless they approved
 */
export async function notePlanAnswer($, result) {
  turnedDownIn = result ? "" : await $.session.id();
  // Claude may have written the plan only in its reply, and not in a file.
  const plan = result && (result.plan || (await lastReply($)));
  approved = plan ? { plan } : undefined;
}

/** @param {Engine} $ @param {string} prompt */
export async function beginPlanTurn($, prompt) {
  builtInThisTurn = false;
  session.task = prompt.includes(REVIEW) ? REVIEW_ELSEWHERE : undefined;
  const wasCleared = turnedDownIn !== "" && turnedDownIn !== (await $.session.id());
  turnedDownIn = "";
  approved = undefined;
  if (!wasCleared || !prompt.startsWith(AFTER_CLEARING)) return;
  const [body = "", ...remark] = prompt.slice(AFTER_CLEARING.length).split(REMARK);
  const plan = body.includes(POINTER) ? body.slice(0, body.lastIndexOf(POINTER)) : body;
  approved = { plan, remark: remark.join(REMARK) };
}

export function isPlanApproved() {
  return approved !== undefined;
}

export function wasBuiltInThisTurn() {
  return builtInThisTurn;
}

/** @param {string} prompt one of ours */
export function asksForReview(prompt) {
  return prompt === REVIEW;
}

/**
 * Returns what Claude needs for its review, or undefined if the user has undone the build or cleared the conversation
 * meanwhile.
 *
 * @param {Engine} $ @returns {Promise<string | undefined>}
 */
export async function takeReview($) {
  const build = unreviewed;
  unreviewed = undefined;
  if (build?.conversation !== (await $.session.id())) return undefined;
  const { text } = await ask($, "review", { job: build.job }).catch((error) => noteFault($, error).then(() => ({})));
  if (!text && build.holdsPrompt) return NO_REVIEW;
  return text && build.holdsPrompt ? `${text}\n\n${ALSO_THEIR_MESSAGE}` : text;
}

/** Returns the id of a build that was just cancelled, and may still be recording its changes. */
export function takeCancelledBuild() {
  const job = cancelled;
  cancelled = undefined;
  return job;
}

/**
 * Returns what to add to a prompt that is typed during a build. Nothing can be added to it later, and after Esc Claude
 * Code sends it at once and starts no turn for a prompt of ours.
 */
export function noteOnRunningBuild() {
  return running?.job
    ? `agent-bridge: The user wrote this while another agent was building the plan, as job ${running.job}. If you ` +
        "have no receipt for that job, the user cancelled it, and job_result shows which files it had changed."
    : undefined;
}

/**
 * A prompt that was typed during a build comes before the review's. So its turn ends without a request, and Claude
 * answers both together.
 *
 * @param {Engine} $ @returns {Promise<string | undefined>} the reply, if this turn is to end so
 */
export async function holdEarlyPrompt($) {
  if (!unreviewed || unreviewed.conversation !== (await $.session.id())) return undefined;
  unreviewed.holdsPrompt = true;
  return HELD;
}

/**
 * @param {Engine} $ @param {AbortSignal} signal
 * @returns {AsyncGenerator<string, boolean>} yields the reply, and returns false if Claude is to build the plan
 */
export async function* build($, signal) {
  const approval = { plan: "", remark: await remarkOnApproval($), ...approved };
  approved = undefined;
  const taker = await chooseBuilder($, approval).catch((error) => noteFault($, error));
  if (!taker) return false;
  builtInThisTurn = true;
  if (taker === "dismissed") {
    yield NOT_BUILT;
    return true;
  }
  const checked = taker.check ? ` Its work is checked with: ${taker.check}.` : "";
  $.ui.log(`${taker.title} is building the plan.${checked} Esc cancels it.`);
  /** @type {import("./jar.js").End} */
  const end = { status: "", complaint: "" };
  running = end;
  try {
    yield* follow($, "build", { agent: taker.agent, ...approval }, end);
    if (!end.status) throw new Error(end.complaint || "It was stopped.");
    if (end.toReview) {
      unreviewed = { job: end.toReview, conversation: await $.session.id() };
      $.prompt.submit({ text: REVIEW }).catch((error) => {
        // No later prompt may be held for a review that never comes.
        unreviewed = undefined;
        return noteFault($, error);
      });
    }
  } catch (error) {
    if (signal.aborted) return true;
    await noteFault($, error);
    yield `\n\nagent-bridge stopped before the build's receipt. /bridge jobs shows what was changed. ${error}`;
  } finally {
    running = undefined;
    if (signal.aborted) {
      cancelled = end.job;
      $.ui.log(CANCELLED);
    }
  }
  return true;
}

/** @param {Engine} $ @param {Approval} approval */
async function chooseBuilder($, approval) {
  /** @type {EarlyOffer} */
  const offer = await ask($, "plan", { ...approval, mayAsk: session.interactive });
  if (offer.note) $.ui.log(offer.note);
  const { check } = offer;
  if (!offer.question) return offer.choices[0] && { ...offer.choices[0], check };
  const answer = await askWhoBuilds($, offer.question, offer.choices);
  if (answer === "dismissed") return answer;
  if (answer === "unanswered") return void $.ui.log("Nobody answered in time, so Claude builds the plan.");
  if (answer.always) $.ui.log((await ask($, "remember", { agent: answer.taker?.agent })).note);
  if (!answer.taker) await tellClaude($, BUILD_YOURSELF);
  return answer.taker && { ...answer.taker, check };
}

/**
 * Claude comes first, because the user has just pressed Enter, and pressing it twice must not send their code away.
 *
 * @param {Engine} $ @param {string} question @param {EarlyOffer["choices"]} takers
 * @returns {Promise<Answer | "dismissed" | "unanswered">}
 */
async function askWhoBuilds($, question, takers) {
  const everyone = [undefined, ...takers].map((taker) => ({
    taker,
    where: taker ? `in ${taker.title}` : "with Claude",
  }));
  const once = everyone.map(({ taker, where }) => ({ label: `Build it ${where}`, taker }));
  const always = everyone.map(({ taker, where }) => ({ label: `Always build ${where}`, taker, always: true }));
  const page = { header: "Build", question, until: Date.now() + PATIENCE_MS };
  // The dialog takes four options.
  if (takers.length === 1) return await pick($, { ...page, options: [...once, ...always] });
  for (;;) {
    /** @type {Answer & { label: string }} */
    const turnPage = { label: FOR_EVERY_PLAN };
    const first = await pick($, { ...page, options: [...once, turnPage] });
    if (first !== turnPage) return first;
    const back = { ...turnPage, label: "Back" };
    const second = await pick($, { ...page, options: [...always, back] });
    if (second !== back) return second;
  }
}

/** Claude Code puts the user's remark beside the result of the call that they approved. @param {Engine} $ */
async function remarkOnApproval($) {
  const last = await $.session.messages({ last: 1 });
  return Array.isArray(last) && last[0]?.toolResults?.length ? last[0].text : "";
}

/** Returns Claude's last words since the user's. @param {Engine} $ */
async function lastReply($) {
  const messages = await $.session.messages();
  const last = Array.isArray(messages) ? messages.findLast((message) => message.text.trim()) : undefined;
  return last?.role === "assistant" ? last.text : undefined;
}
