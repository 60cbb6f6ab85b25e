// The slash commands. None of them makes a request to Claude.

import { returnToClaude } from "./full-cap.js";
import { hostVariables, run } from "./jar.js";
import { queueArguments, withQueueCommands } from "./queue.js";
import { session } from "./session.js";
import { shown } from "./status-line.js";
import { keepSubagents } from "./subagents.js";

/** @typedef {import("./session.js").Engine} Engine */

const BRIDGE_COMMANDS = ["status", "jobs", "queue", "cancel", "undo", "redo", "open", "apply", "discard"];
const BRIDGE_USAGE = "[jobs | cancel | undo | redo | open | apply | discard | back] [ID], or queue [add TASK]";
const DELEGATE_USAGE = "[--write] [--background] TASK";

/**
 * An agent that the user doesn't have is left out of the menu. Its command is still there, so that typing it gives the
 * jar's advice and doesn't go to Claude as a prompt.
 *
 * @param {Engine} $
 */
export async function registerCommands($) {
  const agents = [
    { name: "cursor", title: "Cursor", program: "cursor-agent", path: await $.env.get("CURSOR_AGENT_BIN") },
    { name: "codex", title: "Codex", program: "codex", path: await $.env.get("CODEX_CLI_PATH") },
  ];
  for (const { name, title, program, path } of agents) {
    await $.command.register({
      name,
      description: `Give ${title} a task, with this conversation as context`,
      argumentHint: DELEGATE_USAGE,
      ...((await isInstalled($, path || program)) ? {} : { isHidden: true }),
    });
  }
  await $.command.register({
    name: "delegate",
    description: "Give a task to the first of your other plans that has room, with this conversation as context",
    argumentHint: DELEGATE_USAGE,
  });
  await $.command.register({
    name: "bridge",
    description: "Show the plans' caps, the jobs or the queue, queue a task, or undo or apply a job",
    argumentHint: BRIDGE_USAGE,
  });
  await $.command.register({
    name: "second-opinion",
    description: "Have another agent review the uncommitted changes, or those since a ref",
    argumentHint: "[REF]",
  });
}

/** @param {Engine} $ @param {{ command: string, args: string }} typed */
export async function delegate($, { command, args }) {
  const [, flags = "", task = ""] = /^\s*((?:--(?:write|background)(?:\s+|$))*)(.*)$/s.exec(args) ?? [];
  if (!task.trim() || /^--\w/.test(task)) return { text: `Usage: /${command} ${DELEGATE_USAGE}`, exitCode: 2 };
  const agent = command === "delegate" ? "auto" : command;
  const job = { agent, write: flags.includes("--write"), background: flags.includes("--background"), task };
  let text = "";
  for await (const piece of run($, job)) text += piece;
  return { text };
}

/** @param {Engine} $ @param {string} args */
export async function bridge($, args) {
  const words = (args.trim() || "status").split(/\s+/);
  if (args.trim() === "back") return { text: (await returnToClaude($)) + keepSubagents() };
  if (!BRIDGE_COMMANDS.includes(words[0] ?? "")) return { text: `Usage: /bridge ${BRIDGE_USAGE}`, exitCode: 2 };
  if (words[0] === "queue") return withQueueCommands(await userCommand($, queueArguments(args)));
  if (words.includes("--follow"))
    return { text: "Follow a job from a terminal. /bridge jobs ID shows it.", exitCode: 2 };
  const printed = await userCommand($, words);
  return words[0] === "status" ? withQueueCommands(printed) : printed;
}

/** @param {Engine} $ @param {string} args */
export async function secondOpinion($, args) {
  const ref = args.trim();
  const range = ref === "--staged" ? [ref] : ["--", ref || "uncommitted"];
  return await userCommand($, ["review", "--other", ...range]);
}

/**
 * Runs one of the jar's user commands, and returns its output.
 *
 * @param {Engine} $ @param {string[]} words
 */
async function userCommand($, words) {
  const env = await hostVariables($);
  const argv = [...session.launcher, ...words];
  const { stdout, stderr, exitCode } = await $.process.run(argv, { env, timeoutMs: 600_000 });
  // A job's task is printed on stderr, and belongs before its answer.
  const task = /^task:\n(?: {2}.*\n)*\n/.exec(stderr)?.[0] ?? "";
  const text = shown(`\n${task}${stdout}${stderr.slice(task.length)}`);
  const suggested = /(?<=^To (?:undo|redo|apply|discard|run or edit it|see |watch it)[^:\n]*: )agent-bridge/gm;
  return { text: text.replace(suggested, "/bridge").trimEnd(), exitCode };
}

/**
 * Looks for a program where the jar would. Asking the jar would start a process in every session.
 *
 * @param {Engine} $ @param {string} program a name or a path
 */
async function isInstalled($, program) {
  const userHome = session.home.replace(/\/[^/]+$/, "");
  const onWindows = /^[a-z]:/i.test(userHome);
  const folders = [
    ...((await $.env.get("PATH")) ?? "").split(onWindows ? ";" : ":").filter(Boolean),
    ...[".local/bin", "AppData/Roaming/npm", `AppData/Local/${program}`].map((folder) => `${userHome}/${folder}`),
  ];
  const places = /[\\/]/.test(program)
    ? [program.replace(/^~(?=[\\/])/, () => userHome)]
    : [...folders, `${userHome}/.local/share`].map((folder) => `${folder}/${program}`);
  const files = places.flatMap((place) => (onWindows ? [place, `${place}.exe`, `${place}.cmd`] : [place]));
  return (await Promise.all(files.map((file) => $.fs.exists(file).catch(() => false)))).includes(true);
}
