// Tells the user what this project's jobs are doing, and tells Claude of those that it missed.

import { ask } from "./jar.js";
import { HOST, isWithin, session } from "./session.js";
import { show } from "./status-line.js";

/** @typedef {import("./session.js").Engine} Engine */

const DEATH_WATCH_MS = 30_000;

/** The background jobs whose end we have already asked the jar about, and the time when we last asked. */
const asked = new Set();
let askedAt = Date.now();

/** Shows what this project's jobs are doing, and reports when a background job ends. @param {Engine} $ */
export async function watchJobs($) {
  const root = await $.session.root();
  const running = await names($, "running");
  const doing = [];
  for (const id of running) {
    const job = await $.fs.read(`${session.home}/jobs/${id}/job.json`).then(JSON.parse, () => undefined);
    const { agent, account, directory, ending, subject } = job?.outcome ?? {};
    if (ending?.status === "RUNNING" && subject?.role !== "REVIEWER" && isWithin(directory, root)) {
      doing.push(`${agent}${account?.name ? `@${account.name}` : ""}: ${job.activity}`);
    }
  }
  show($, { jobs: doing.join(" | ") });
  const ended = (await names($, "untold")).filter((id) => !running.includes(id) && !asked.has(id));
  // Only the jar can tell that a job's process has died.
  const overdue = doing.length > 0 && Date.now() - askedAt > DEATH_WATCH_MS;
  if (doing.length === 0 || overdue) askedAt = Date.now();
  if (ended.length === 0 && !overdue) return;
  for (const id of ended) asked.add(id);
  for (const line of await ask($, "ended", {})) $.ui.log(line);
}

/**
 * Returns a text about the jobs that ended while Claude could not answer.
 *
 * @param {Engine} $ @param {string} [job] one that is just ending, and has to be waited for
 * @returns {Promise<string | undefined>}
 */
export async function news($, job) {
  const wasAway = await $.fs.exists(`${session.home}/handoffs/${HOST}-${await $.session.id()}.away`);
  return wasAway ? (await ask($, "news", { job })).text : undefined;
}

/** Lists a folder of our state directory, which need not exist. @param {Engine} $ @param {string} folder */
export async function names($, folder) {
  const entries = await $.fs.list(`${session.home}/${folder}`).catch(() => []);
  return entries.map((entry) => entry.name);
}
