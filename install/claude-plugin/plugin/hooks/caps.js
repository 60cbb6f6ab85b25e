// Reads Claude's caps, stores them for the jar, and warns when one is being used too fast.

import { ask, noteFault } from "./jar.js";
import { HOST, session, tellClaude } from "./session.js";
import { show } from "./status-line.js";

/** @typedef {import("./session.js").Engine} Engine */
/** @typedef {import("claude-code").SessionRateLimit} Cap */

/** @type {Record<string, number>} */
const WINDOW_HOURS = { five_hour: 5, seven_day: 168 };

/** @type {Cap[]} */
let latest = [];
let stored = "";
let storing = Promise.resolve();
/** @type {string[]} */
let ahead = [];

/** Returns when the last of the caps that are used up resets, or 0 if none is used up. @param {Engine} $ */
export async function fullUntil($) {
  return lastReset((await $.session.usage()).rateLimits);
}

/**
 * True if a cap is used up, or is being used too fast to last until its reset. It goes by the last step's readings,
 * since Claude Code forgets its own after an answer that has none.
 */
export function isRunningOut() {
  return lastReset(latest) > 0 || latest.some((cap) => isAhead(cap, false));
}

/** Like `fullUntil`, but by the stored readings, since Claude Code has none before its first answer. @param {Engine} $ */
export async function storedFullUntil($) {
  /** @type {{ caps?: { window: string, share: number, resetsAt?: string }[] }} */
  const { caps = [] } = await $.fs
    .read(await capsFile($))
    .then(JSON.parse)
    .catch(() => ({}));
  return lastReset(caps.map((cap) => ({ kind: cap.window, percentUsed: cap.share * 100, resetsAt: cap.resetsAt })));
}

/** @param {Cap[]} caps */
export function lastReset(caps) {
  const resets = caps.filter((cap) => cap.percentUsed >= 100).map((cap) => Date.parse(cap.resetsAt ?? ""));
  return Math.max(0, ...resets.filter((reset) => reset > Date.now()));
}

/**
 * Stores a step's readings. The writes are chained, or an earlier step's readings could be stored over a later one's.
 *
 * @param {Engine} $ @param {Cap[]} caps
 */
export function noteCaps($, caps) {
  if (caps.length > 0) latest = caps;
  storing = storing
    .then(() => store($, caps))
    .catch((error) => noteFault($, error))
    .catch(() => {});
  return storing;
}

/**
 * Returns the name that `LimitStore` gives to the folder of this window's login, which is empty for the usual login.
 *
 * @param {Engine} $
 */
export async function loginName($) {
  const tidy = (/** @type {string} */ path) => path.replace(/(?<!^)[\\/]+(\.[\\/]+)*|\\/g, "/").replace(/\/$/, "");
  const userHome = session.home.replace(/\/[^/]+$/, "");
  const folder = tidy(((await $.env.get("CLAUDE_CONFIG_DIR")) ?? "").trim().replace(/^~(?=[\\/])/, () => userHome));
  if (!folder || folder === tidy(`${userHome}/.claude`)) return "";
  return folder
    .split("")
    .reduce((sum, unit) => (Math.imul(31, sum) + unit.charCodeAt(0)) >>> 0, 0)
    .toString(16);
}

/** @param {Engine} $ */
async function capsFile($) {
  const login = await loginName($);
  return `${session.home}${login && `/logins/${login}`}/caps/${HOST}.json`;
}

/** @param {Engine} $ @param {Cap[]} caps */
async function store($, caps) {
  if (caps.length === 0 || JSON.stringify(caps) === stored) return;
  stored = JSON.stringify(caps);
  if (!(await $.fs.exists(`${session.home}/installed.json`))) return;
  const readings = caps.map((cap) => ({ window: cap.kind, share: cap.percentUsed / 100, resetsAt: cap.resetsAt }));
  await $.fs.write(await capsFile($), JSON.stringify({ format: 1, caps: readings, readAt: new Date() }));
  await warnOfPace($, caps);
}

/** Warns when a cap starts being used too fast to last until its reset. @param {Engine} $ @param {Cap[]} caps */
async function warnOfPace($, caps) {
  const before = ahead;
  ahead = caps.filter((cap) => isAhead(cap, before.includes(cap.kind))).map((cap) => cap.kind);
  if (before.length > 0 && ahead.length === 0) show($, { pace: "" });
  if (ahead.every((kind) => before.includes(kind))) return;
  /** @type {{ line: string, text: string, lastsMs: number } | { line: undefined }} */
  const advice = await ask($, "pace", {});
  if (!advice.line) return;
  show($, { pace: advice.line });
  $.clock.after(advice.lastsMs, () => show($, { pace: "" }));
  await tellClaude($, advice.text);
}

/**
 * True if a cap is being used too fast to last until its reset: say, 60% used two hours into five. A cap that was
 * already ahead gets a margin of two points, or one on the borderline would warn again at every point. Below half it
 * is too early to say.
 */
function isAhead(/** @type {Cap} */ cap, /** @type {boolean} */ wasAhead) {
  const left = (Date.parse(cap.resetsAt ?? "") - Date.now()) / 3_600_000 / (WINDOW_HOURS[cap.kind] ?? Number.NaN);
  return cap.percentUsed >= 50 && cap.percentUsed < 100 && cap.percentUsed + (wasAhead ? 2 : 0) > 100 * (1 - left);
}
