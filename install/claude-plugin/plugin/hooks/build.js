// Has another agent build a plan that the user has approved, and then gives Claude one turn to review the result.

import { ask, follow, noteFault } from "./jar.js";
import { PATIENCE_MS, pick } from "./question.js";
import { session } from "./session.js";

/** @typedef {import("./session.js").Engine} Engine */
/** @typedef {import("./session.js").EarlyOffer} EarlyOffer */
/** A plan, and what the user wrote with their approval. @typedef {{ plan: string, remark?: string }} Approval */
/** An answer to the question. With no taker, Claude builds. @typedef {{ taker?: EarlyOffer["choices"][0], always?: boolean }} Answer */

const REVIEW = "Review the build of the plan.";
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
/** What Claude needs for the review that we have asked for. @type {string | undefined} */
let review;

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
export async function notePlanInPrompt($, prompt) {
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

/** Returns what to add to a prompt of ours if that is the review's. The user doesn't see it. @param {string} prompt */
export function takeReview(prompt) {
  if (prompt !== REVIEW) return undefined;
  const text = review;
  review = undefined;
  return text;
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
  if (taker === "dismissed") {
    yield NOT_BUILT;
    return true;
  }
  $.ui.log(`${taker.title} is building the plan. Esc cancels it.`);
  try {
    const end = yield* follow($, "build", { agent: taker.agent, ...approval });
    if (!end.status) throw new Error(end.complaint || "It was stopped.");
    review = end.review;
    if (review) $.prompt.submit({ text: REVIEW }).catch((error) => noteFault($, error));
  } catch (error) {
    if (signal.aborted) return true;
    await noteFault($, error);
    yield `\n\nagent-bridge stopped before the build's receipt. /bridge jobs shows what was changed. ${error}`;
  } finally {
    if (signal.aborted) $.ui.log(CANCELLED);
  }
  return true;
}

/** @param {Engine} $ @param {Approval} approval */
async function chooseBuilder($, approval) {
  /** @type {EarlyOffer} */
  const offer = await ask($, "plan", { ...approval, mayAsk: session.interactive });
  if (offer.note) $.ui.log(offer.note);
  if (!offer.question) return offer.choices[0];
  const answer = await askWhoBuilds($, offer.question, offer.choices);
  if (answer === "dismissed") return answer;
  if (answer === "unanswered") return void $.ui.log("Nobody answered in time, so Claude builds the plan.");
  if (answer.always) $.ui.log((await ask($, "remember", { agent: answer.taker?.agent })).note);
  return answer.taker;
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
