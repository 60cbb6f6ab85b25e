// Watches Claude Code's conversation for work that another agent could take: an approved plan, a subagent that only
// reads, and whatever is left at a usage limit. Every decision is left to `agent-bridge plugin`.
// An ordinary step of the conversation must not start a process, because that would slow every turn.

import {
  asksForReview,
  beginPlanTurn,
  noteOnRunningBuild,
  notePlanAnswer,
  takeCancelledBuild,
  takeReview,
  wasBuiltInThisTurn,
} from "./build.js";
import { bridge, delegate, registerCommands, secondOpinion } from "./commands.js";
import { afterTurn, beginTurn, startWatchingCaps, watchReset } from "./full-cap.js";
import { findLauncher, noteFault, noteStart } from "./jar.js";
import { news, watchJobs } from "./jobs.js";
import { unlessWithdrawn } from "./question.js";
import { tellIfPaused } from "./queue.js";
import { session } from "./session.js";
import { step } from "./step.js";
import { beginSubagentTurn, spawn } from "./subagents.js";

/** @typedef {import("./session.js").Engine} Engine */

const PLUGIN = "agent-bridge";
const PERSONS_ORIGINS = ["composer", "bridge", "sdk"];
const WATCH_MS = 1000;

/** @param {import("claude-code").On} on */
export function register(on) {
  on("session.start", async ($, e, next) => {
    await start($, e.isInteractive);
    return next(e);
  });

  on("prompt.submit", async ($, e, next) => {
    if (!session.home) return next(e);
    const atReset = e.origin.kind === "auto-continuation" && /usage limit/i.test(e.text);
    if (atReset) session.continuation = e.text;
    // These prompts go on with the work of an earlier one, so they count as a person's only if that one did.
    const isOurs = e.origin.kind === "plugin" && e.origin.name === PLUGIN;
    const goesOn = atReset || Boolean(e.turnId) || isOurs;
    session.prompted = PERSONS_ORIGINS.includes(e.origin.kind) || (session.prompted && goesOn);
    const isReview = isOurs && asksForReview(e.text);
    const review = isReview && (await takeReview($).catch((error) => noteFault($, error)));
    if (isReview && !review) return { drop: "The build is no longer there to review." };
    // This is read first, because Esc may end the build while the jar is being asked for news.
    const building = noteOnRunningBuild();
    const missed = await news($, takeCancelledBuild()).catch((error) => noteFault($, error));
    const added = [missed, review, building].flatMap((text) => (text ? [text] : []));
    return next(added.length > 0 ? { ...e, context: [...(e.context ?? []), ...added] } : e);
  });

  on("turn.start", async ($, e, next) => {
    if (e.agentId) beginSubagentTurn(e.agentId, e.text);
    if (session.home && !e.agentId) {
      await beginPlanTurn($, e.text).catch((error) => noteFault($, error));
      session.doneElsewhere &&= e.text === session.continuation;
      await beginTurn($, e.text).catch((error) => noteFault($, error));
    }
    return next(e);
  });

  on("turn.step", async function* ($, e, next) {
    return yield* session.home ? step($, e, next) : next(e);
  });

  on("turn.complete", async ($, e, next) => {
    const result = await next(e);
    // After a build, a full cap is dealt with before the next request, which is usually the review's.
    const byClaude = session.home && !e.agentId && e.reason === "answer" && !wasBuiltInThisTurn();
    if (byClaude) await afterTurn($).catch((error) => noteFault($, error));
    return result;
  });

  on("agent.spawn", ($, e, next) => (session.home ? spawn($, e, () => next(e)) : next(e)));

  on("tool.call", { tool: "ExitPlanMode" }, async ($, e, next) => {
    const answer = await next(e);
    if (session.home && !e.agentId) await notePlanAnswer($, answer.isError ? undefined : answer.result);
    return answer;
  });

  on("tool.call", { tool: "AskUserQuestion" }, (_, e, next) =>
    next.origin.plugin === PLUGIN ? unlessWithdrawn(next(e)) : next(e),
  );

  on("command.run", { command: "cursor" }, ($, e) => delegate($, e));
  on("command.run", { command: "codex" }, ($, e) => delegate($, e));
  on("command.run", { command: "delegate" }, ($, e) => delegate($, e));
  on("command.run", { command: "bridge" }, ($, e) => bridge($, e.args));
  on("command.run", { command: "second-opinion" }, ($, e) => secondOpinion($, e.args));
}

/** @param {Engine} $ @param {boolean} interactive */
async function start($, interactive) {
  const delegated = Number((await $.env.get("AGENT_BRIDGE_DEPTH")) ?? 0) !== 0 || (await $.env.get("CURSOR_AGENT"));
  const installed =
    (await findLauncher($, await $.env.get("HOME"))) ?? (await findLauncher($, await $.env.get("USERPROFILE")));
  if (delegated || !installed) return;
  Object.assign(session, { ...installed, interactive, answeredAt: Date.now() });
  await registerCommands($);
  await startWatchingCaps($);
  await noteStart($);
  if (!interactive) return;
  tellIfPaused($).catch((error) => noteFault($, error));
  $.clock.every(WATCH_MS, () => {
    watchReset($).catch((error) => noteFault($, error));
    watchJobs($).catch((error) => noteFault($, error));
  });
}
