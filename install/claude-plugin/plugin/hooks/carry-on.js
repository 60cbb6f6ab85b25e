// Has another agent carry the conversation on. The jar decides who may, and this module asks, waits and runs the job.

import { ask, follow, run } from "./jar.js";
import { choose } from "./question.js";
import { agreement, isPlanning, session } from "./session.js";

/** @typedef {import("./session.js").Engine} Engine */
/**
 * Why Claude should not go on, and when it is back. That time is 0 if we don't know it.
 * @typedef {{ cause: "UNKNOWN" | "LIMIT" | "CAP_FULL" | "PAID", resetsAt: number }} Stop
 */
/**
 * `backAt` is set if that plan is capped too, and says when it is back.
 * @typedef {{ label: string, title: string, agent: string, write: boolean, backAt?: string }} Choice
 */
/**
 * With one choice and no question, the user has agreed already. `resetsAt` is Claude's reset, and `resetTime` is the
 * same in the user's time zone. With no choice, `othersBackAt` says when another plan has room again, and
 * `waitsForHost` that the user would rather wait for Claude's reset than pay.
 * @typedef {object} Offer
 * @property {Choice[]} choices
 * @property {boolean} [isLimit]
 * @property {boolean} [isOff]
 * @property {boolean} [waitsForHost]
 * @property {string} [othersBackAt]
 * @property {string} [question]
 * @property {string} [note]
 * @property {string} [resetsAt]
 * @property {string} [resetTime]
 */

const WAIT = "Wait for the reset";
/** How long a question stays open if we can't tell when Claude is back. */
const BLIND_PATIENCE_MS = 5 * 60_000;
const FIRST_PAUSE_MS = 30_000;
const LONGEST_PAUSE_MS = 30 * 60_000;

/** Asks the jar who could take over. @param {Engine} $ @param {Stop} stop @returns {Promise<Offer>} */
export async function offerAt($, { cause, resetsAt }) {
  const agreed = await agreement($);
  return await ask($, "limit", {
    cause,
    prompted: session.prompted,
    mayWait: session.interactive,
    resetsAt: resetsAt ? new Date(resetsAt) : undefined,
    answeredAt: new Date(session.answeredAt),
    agent: agreed?.agent,
    write: agreed?.write,
  });
}

/**
 * Returns the choice that the user makes now or has made before, and remembers it.
 *
 * @param {Engine} $ @param {Offer} offer @param {string} decline @param {number} until when to stop asking
 * @returns {Promise<Choice | "declined" | "dismissed" | "unanswered" | "none">}
 */
export async function take($, { question, choices }, decline, until) {
  if (!question) return choices[0] ?? "none";
  if (!session.interactive) return "none";
  const choice = await choose($, { question, choices, decline, until });
  if (choice === "unanswered") $.ui.log("Nobody answered in time, so the conversation stays with Claude.");
  const now = { conversation: await $.session.id(), whilePlanning: await isPlanning($) };
  session.agreed = typeof choice === "string" ? undefined : { ...now, agent: choice.agent, write: choice.write };
  return choice;
}

/**
 * Takes the offer, and goes from plan to plan until a job ends for another reason than a usage limit. It gives up when
 * Claude is back, so that neither an open question nor a wait keeps Claude from going on.
 *
 * @param {Engine} $ @param {Stop} stop @param {Offer} first @param {string} [task]
 * @returns {AsyncGenerator<string, "done" | "failed" | "left">} yields the reply, and returns whether an agent has
 *   finished the work, has failed at it, or has left it for lack of room or of a yes
 */
export async function* carryOn($, stop, first, task) {
  const claudeIsBack = Date.parse(first.resetsAt ?? "") || Number.POSITIVE_INFINITY;
  const ranOut = new Set();
  let waits = 0;
  let spoke = false;
  for (let offer = first; ; offer = await offerAt($, stop)) {
    // A logged line would stand above a reply that has begun.
    if (offer.note && spoke) yield `\n\n${offer.note}\n`;
    else if (offer.note) $.ui.log(offer.note);
    const choice = await take($, offer, WAIT, first.resetsAt ? claudeIsBack : Date.now() + BLIND_PATIENCE_MS);
    if (typeof choice === "string") return "left";
    if (choice.backAt || ranOut.has(choice.agent)) {
      // A plan may still be capped at the time that it gave, so each further round pauses for longer.
      const pause = choice.backAt && waits === 0 ? 0 : Math.min(FIRST_PAUSE_MS * 2 ** waits, LONGEST_PAUSE_MS);
      const until = Math.max(Date.parse(choice.backAt ?? "") || 0, Date.now() + pause);
      const mayNeverEnd = !choice.backAt && !first.resetsAt;
      if (!session.interactive || until >= claudeIsBack || mayNeverEnd) return "left";
      yield* wait($, choice.title, until);
      waits++;
      ranOut.clear();
    } else {
      if (spoke) yield "\n\n";
      spoke = true;
      const status = yield* run($, { agent: choice.agent, write: choice.write, task: task ?? session.task });
      if (status !== "usage_limit") return status === "ok" ? "done" : "failed";
      ranOut.add(choice.agent);
    }
    if (Date.now() >= claudeIsBack) return "left";
  }
}

/**
 * Shows the wait below the prompt until it is over. The jar does the waiting, because Claude Code stops a hook that
 * sleeps for more than a few seconds. Esc ends the jar, and then this throws.
 *
 * @param {Engine} $ @param {string} title the plan that we wait for @param {number} until
 */
export async function* wait($, title, until) {
  const { status, complaint } = yield* follow($, "wait", { title, resetsAt: new Date(until) });
  if (status !== "ok") throw new Error(complaint || "The wait was stopped.");
}
