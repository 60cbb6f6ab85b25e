// Asks the user who is to do some work, and takes the question back if nobody answers in time.

/** @typedef {import("./session.js").Engine} Engine */
/** @typedef {{ label: string, write: boolean }} Option */

/** If Claude could go on, a question that nobody answers must not hold it up for long. */
export const PATIENCE_MS = 2 * 60_000;
/** Claude Code's dialog takes four options, and the last is always the one that declines. */
const MOST_CHOICES = 3;
const READ_ONLY = "Carry on read-only...";
const MORE = "More choices...";
const CHECK_MS = 500;

/** Each of these closes one of our dialogs. @type {Set<() => void>} */
const open = new Set();

export function withdrawQuestions() {
  for (const withdraw of open) withdraw();
}

/**
 * The hook for the tool call that stands behind our own dialog. There is no call that closes a dialog, but Claude Code
 * closes it when a hook answers in the tool's place.
 *
 * @template Answer @param {Promise<Answer>} answer @returns {Promise<Answer | { deny: string }>}
 */
export function unlessWithdrawn(answer) {
  return new Promise((resolve, reject) => {
    const withdraw = () => resolve({ deny: "The question was taken back." });
    open.add(withdraw);
    answer.then(resolve, reject).finally(() => open.delete(withdraw));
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
  const labels = [...page.map((choice) => choice.label), ...(rest.length > 0 ? [more] : []), decline];
  const options = labels.map((label) => ({ label }));
  const answer = await pick($, { header: "Usage limit", question, options, until });
  if (typeof answer === "string") return answer;
  if (answer.label === decline) return "declined";
  const chosen = page.find((choice) => choice.label === answer.label);
  return chosen ?? (await choose($, { question, choices: rest, decline, until }));
}

/**
 * Shows one dialog, and returns the option that the user picks.
 *
 * @template {{ label: string }} Picked
 * @param {Engine} $ @param {{ header: string, question: string, options: Picked[], until: number }} asking
 * @returns {Promise<Picked | "dismissed" | "unanswered">}
 */
export async function pick($, asking) {
  const { header, question, options, until } = asking;
  // We compare with the time of day, because a timer stands still while the computer sleeps.
  const timer = $.clock.every(CHECK_MS, () => Date.now() >= until && withdrawQuestions());
  const labels = options.map((option) => option.label);
  const label = await $.ui.ask(question, { header, options: labels }).catch(() => undefined);
  timer.cancel();
  if (!label) return Date.now() >= until ? "unanswered" : "dismissed";
  // The dialog also takes free text, which is neither a yes nor a no.
  return options.find((option) => option.label === label) ?? (await pick($, asking));
}
