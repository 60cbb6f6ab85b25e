// Finds the jar and calls it. Its hidden command `agent-bridge plugin` reads one request, as JSON, from stdin.

import { HOST, isPlanning, session } from "./session.js";
import { show, shown } from "./status-line.js";

/** @typedef {import("./session.js").Engine} Engine */
/**
 * @typedef {{
 *   status: string, complaint: string, hasReceipt?: boolean, note?: string, job?: string, toReview?: string, sessionId?: string
 * }} End
 */

/** These operations run unasked and do little, so their success doesn't show that a fault is gone. */
const ROUTINE = ["ended", "news", "pace", "paused", "remember"];
const RECEIPT_START = "\n    status: ";

/**
 * Finds the command that starts the jar. On Windows there is no launcher script, so start.json holds Java's command
 * line.
 *
 * @param {Engine} $ @param {string} [userHome]
 */
export async function findLauncher($, userHome) {
  if (!userHome) return undefined;
  const home = `${userHome}/.agent-bridge`;
  if (await $.fs.exists(`${home}/bin/agent-bridge`)) return { home, launcher: [`${home}/bin/agent-bridge`] };
  if (!(await $.fs.exists(`${home}/start.json`))) return undefined;
  return { home, launcher: JSON.parse(await $.fs.read(`${home}/start.json`)) };
}

/** These tell the jar that Claude Code is the caller, so that it shows only what Claude may see. @param {Engine} $ */
export async function hostVariables($) {
  return { CLAUDE_PROJECT_DIR: await $.session.root() };
}

/** Calls an operation that answers with JSON. @param {Engine} $ @param {string} operation @param {object} details */
export async function ask($, operation, details) {
  const stdin = await request($, details);
  const env = await hostVariables($);
  const reply = await $.process.run([...session.launcher, "plugin", operation], { stdin, env, timeoutMs: 120_000 });
  if (reply.exitCode !== 0) throw new Error(reply.stderr);
  const answer = JSON.parse(reply.stdout);
  if (!ROUTINE.includes(operation)) await writeLastRun($, "");
  return answer;
}

/**
 * Calls an operation that takes long, and yields its text as it arrives. On stderr, the jar writes "> STEP" for each
 * step, which we show below the prompt, "+ JSON" for a text that isn't part of the reply, and "= STATUS" at the end.
 *
 * @param {Engine} $ @param {string} operation @param {object} details
 * @param {End} end is filled in as the jar reports, for a caller that may be interrupted
 * @returns {AsyncGenerator<string, End>} the status is empty if the jar broke off
 */
export async function* follow($, operation, details, end = { status: "", complaint: "" }) {
  const input = await request($, details);
  const env = await hostVariables($);
  let unfinished = "";
  let latest = "";
  try {
    for await (const piece of $.process.spawn({ argv: [...session.launcher, "plugin", operation], input, env })) {
      if (piece.stream === "stdout") {
        latest = latest.slice(-RECEIPT_START.length) + piece.text;
        end.hasReceipt ||= latest.includes(RECEIPT_START);
        yield piece.text;
        continue;
      }
      const lines = (unfinished + piece.text).split(/\r?\n/);
      unfinished = lines.pop() ?? "";
      for (const line of lines) {
        if (line.startsWith("> ")) show($, { step: line.slice(2) });
        else if (line.startsWith("+ ")) take($, JSON.parse(line.slice(2)), end);
        else if (line.startsWith("= ")) end.status = line.slice(2);
        else end.complaint ||= line;
      }
    }
    if (end.status) await writeLastRun($, "");
    if (end.status && end.job && !end.hasReceipt) yield await storedResult($, end.job);
    return end;
  } finally {
    show($, { step: "" });
  }
}

/** Shows a text that is for the user alone, and keeps any other. @param {Engine} $ @param {{ say?: string }} sent @param {End} end */
function take($, sent, end) {
  if (sent.say) $.ui.log(sent.say);
  else Object.assign(end, sent);
}

/**
 * Runs a job, yields the other agent's reply, and returns the job's status.
 *
 * @param {Engine} $ @param {object} job @returns {AsyncGenerator<string, string>}
 */
export async function* run($, job) {
  const { status, complaint } = yield* follow($, "run", job);
  if (!status) {
    await noteFault($, complaint || "It was stopped.");
    yield `\n\nagent-bridge stopped before the job's receipt. See /bridge jobs. ${complaint}`;
  }
  return status;
}

/**
 * Returns a job's answer and receipt from the jar's store. A reply has been seen to end after its heading although the
 * job was done, and the user must not be left with edits that no receipt has told them of.
 *
 * @param {Engine} $ @param {string} id
 */
async function storedResult($, id) {
  const env = await hostVariables($);
  const { stdout } = await $.process.run([...session.launcher, "jobs", id, "--json"], { env });
  /** @type {{ answer?: string, error?: string, receipt: string }} */
  const { answer, error, receipt } = JSON.parse(stdout);
  const parts = [
    "The reply broke off. This is the job's stored result:",
    answer,
    error,
    receipt.replace(/^/gm, "    "),
  ];
  return shown(`\n\n${parts.filter(Boolean).join("\n\n")}\n`);
}

/** Records an error, which `agent-bridge doctor` shows until a call succeeds. @param {Engine} $ @param {unknown} error */
export async function noteFault($, error) {
  await writeLastRun($, String(error));
}

/** Shows `agent-bridge doctor` that the plugin has loaded, and keeps an earlier session's error. @param {Engine} $ */
export async function noteStart($) {
  await writeLastRun($, (await $.fs.exists(lastRun())) ? await $.fs.read(lastRun()) : "");
}

/** After an uninstall, there is no folder to write in. @param {Engine} $ @param {string} fault */
async function writeLastRun($, fault) {
  if (await $.fs.exists(`${session.home}/claude-plugin`)) await $.fs.write(lastRun(), fault);
}

function lastRun() {
  return `${session.home}/claude-plugin/last-run`;
}

/** @param {Engine} $ @param {object} details */
async function request($, details) {
  const last = await $.session.messages({ last: 1 });
  return JSON.stringify({
    host: HOST,
    conversation: await $.session.id(),
    directory: await $.session.root(),
    file: (await $.session.info()).transcriptPath,
    lastRow: (Array.isArray(last) && last[0]?.uuid) || "",
    planning: await isPlanning($),
    ...details,
  });
}
