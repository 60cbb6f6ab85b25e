// Asks the user where to carry on, and takes the question back if nobody answers in time.

/** @typedef {import("./session.js").Engine} Engine */
/** @typedef {{ label: string, write: boolean }} Option */

/** Claude Code's dialog takes four options, and the last is always the one that declines. */
const MOST_CHOICES = 3;
const READ_ONLY = "Carry on read-only...";
const MORE = "More choices...";
const CHECK_MS = 500;

/** Closes the dialog that is open. */
let withdraw = () => {};

/**
 * The hook for the tool call that stands behind our own dialog. There is no call that closes a dialog, but Claude Code
 * closes it when a hook answers in the tool's place.
 *
 * @template Answer @param {Promise<Answer>} answer @returns {Promise<Answer | { deny: string }>}
 */
export function unlessWithdrawn(answer) {
  return new Promise((resolve, reject) => {
    withdraw = () => resolve({ deny: "Nobody answered in time." });
    answer.then(resolve, reject);
  });
}

/**
 * Returns the user's choice. Choices that don't fit go on a further page, and those with edits come first.
 *
 * @template {Option} Choice
 * @param {Engine} $ @param {{ question: string, choices: Choice[], decline: string, until: number }} asking
 * @returns {Promise<Choice | "declined" | "dismissed" | "unanswered">}
 */
export async function choose($, { question, choices, decline, until }) {
  const all = choices.length > MOST_CHOICES ? choices.toSorted((a, b) => Number(b.write) - Number(a.write)) : choices;
  const page = all.length > MOST_CHOICES ? all.slice(0, MOST_CHOICES - 1) : all;
  const rest = all.slice(page.length);
  const more = rest.every((choice) => !choice.write) && page.every((choice) => choice.write) ? READ_ONLY : MORE;
  const options = [...page.map((choice) => choice.label), ...(rest.length > 0 ? [more] : []), decline];
  // We compare with the time of day, because a timer stands still while the computer sleeps.
  const timer = $.clock.every(CHECK_MS, () => Date.now() >= until && withdraw());
  const label = await $.ui.ask(question, { header: "Usage limit", options }).catch(() => undefined);
  timer.cancel();
  if (label === more && rest.length > 0) return await choose($, { question, choices: rest, decline, until });
  if (!label) return Date.now() >= until ? "unanswered" : "dismissed";
  if (label === decline) return "declined";
  // The dialog also takes free text, which is neither a yes nor a no.
  return page.find((choice) => choice.label === label) ?? (await choose($, { question, choices, decline, until }));
}
