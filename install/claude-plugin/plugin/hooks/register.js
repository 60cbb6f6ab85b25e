// Watches Claude Code's conversation for a usage limit, and leaves every decision to `agent-bridge plugin`.
// An ordinary step of the conversation must not start a process, because that would slow every turn.

/** @typedef {import("claude-code").EngineInterface} Engine */
/** @typedef {import("claude-code").SessionRateLimit} Cap */
/** @typedef {{ label: string, agent: string, write: boolean }} Choice */
/** @typedef {{ choices: Choice[], isLimit?: boolean, question?: string, note?: string }} Offer */

const HOST = "claude";
const WAIT = "Wait for the reset";
const PERSONS_ORIGINS = ["composer", "bridge", "sdk"];
const BRIDGE_COMMANDS = ["status", "jobs", "cancel", "undo", "redo", "open", "apply", "discard"];
const BRIDGE_USAGE = "[jobs | cancel | undo | redo | open | apply | discard] [ID]";
const DELEGATES = { cursor: "Cursor", codex: "Codex" };
const DELEGATE_USAGE = "[--write] [--background] TASK";
/** @type {Record<string, number>} */
const WINDOW_HOURS = { five_hour: 5, seven_day: 168 };

const WATCH_MS = 1000;
const DEATH_WATCH_MS = 30_000;

const session = {
  /** Our state directory. It is empty while the plugin is switched off. */
  home: "",
  /** The program and arguments that start the jar. @type {string[]} */
  launcher: [],
  interactive: false,
  /** True if a person started this turn, and not a timer or a notification. */
  prompted: false,
  /** The time at which the last request that Claude answered was sent. */
  answeredAt: 0,
  /** True if Claude has answered although a cap was full. A full cap then doesn't prove a usage limit. */
  paying: false,
  /** @type {{ conversation: string, choice: Choice } | undefined} */
  agreed: undefined,
  storedCaps: "",
  noting: Promise.resolve(),
  /** @type {string[]} */
  capsAhead: [],
  lines: { step: "", jobs: "", pace: "" },
  /** The background jobs whose end we have already asked the jar about, and the time when we last asked. */
  asked: new Set(),
  askedAt: Date.now(),
};

/** @param {import("claude-code").On} on */
export function register(on) {
  on("session.start", async ($, e, next) => {
    await start($, e.isInteractive);
    return next(e);
  });

  on("prompt.submit", async ($, e, next) => {
    session.prompted = PERSONS_ORIGINS.includes(e.origin.kind) || (session.prompted && Boolean(e.turnId));
    const text = session.home && (await news($).catch((error) => noteFault($, error)));
    return next(text ? { ...e, context: [...(e.context ?? []), text] } : e);
  });

  on("turn.step", async function* ($, e, next) {
    if (!session.home) return yield* next(e);
    const sentAt = Date.now();
    const stream = next(e);
    // When Claude refuses a request at a usage limit, the error is one engine chunk. If we pass it on, Claude Code
    // shows its banner and ends the turn, so we hold such chunks back while a cap is full.
    const held = [];
    let flowing = false;
    let item = await stream.next();
    for (; !item.done; item = await stream.next()) {
      held.push(item.value);
      flowing ||= item.value.kind !== "engine" || Boolean(e.agentId) || session.paying || !(await fullCap($));
      if (flowing) yield* held.splice(0);
    }
    const result = item.value;
    const caps = readCaps($, result.stopReason !== null).catch(() => []);
    // The writes are chained, or an earlier step's readings could be stored over a later one's.
    session.noting = session.noting
      .then(async () => noteCaps($, await caps))
      .catch((error) => noteFault($, error))
      .catch(() => {});
    // Only a turn's last step waits for the chained writes, because Claude Code may exit after that step.
    if (result.stopReason !== "tool_use") await session.noting;
    if (result.stopReason !== null) {
      if (!e.agentId) Object.assign(session, { answeredAt: sentAt, agreed: undefined });
    } else if (!e.agentId && !next.signal.aborted) {
      let answer = "";
      try {
        const choice = await choose($, held.length > 0);
        if (choice) {
          for await (const text of run($, { agent: choice.agent, write: choice.write })) {
            answer += text;
            yield { kind: "text", index: 0, text };
          }
        }
      } catch (error) {
        if (!next.signal.aborted) await noteFault($, error);
      }
      if (answer) {
        yield { kind: "stop", stopReason: "end_turn", usage: null };
        return { ...result, answer, stopReason: "end_turn" };
      }
    }
    yield* held;
    return result;
  });

  on("command.run", { command: "cursor" }, ($, e) => delegate($, "cursor", e.args));
  on("command.run", { command: "codex" }, ($, e) => delegate($, "codex", e.args));

  on("command.run", { command: "bridge" }, async ($, e) => {
    const words = (e.args.trim() || "status").split(/\s+/);
    if (!BRIDGE_COMMANDS.includes(words[0] ?? "")) return { text: `Usage: /bridge ${BRIDGE_USAGE}`, exitCode: 2 };
    if (words.includes("--follow"))
      return { text: "Follow a job from a terminal. /bridge jobs ID shows it.", exitCode: 2 };
    return await command($, words);
  });

  on("command.run", { command: "second-opinion" }, async ($, e) => {
    const ref = e.args.trim();
    const range = ref === "--staged" ? [ref] : ["--", ref || "uncommitted"];
    return await command($, ["review", "--reviewer", "cursor", ...range]);
  });
}

/** @param {Engine} $ @param {string} agent @param {string} args */
async function delegate($, agent, args) {
  const [, flags = "", task = ""] = /^\s*((?:--(?:write|background)(?:\s+|$))*)(.*)$/s.exec(args) ?? [];
  if (!task.trim() || /^--\w/.test(task)) return { text: `Usage: /${agent} ${DELEGATE_USAGE}`, exitCode: 2 };
  const job = { agent, write: flags.includes("--write"), background: flags.includes("--background"), task };
  let text = "";
  for await (const piece of run($, job)) text += piece;
  return { text };
}

/**
 * Runs one of the jar's user commands, and returns its output.
 *
 * @param {Engine} $ @param {string[]} words
 */
async function command($, words) {
  const env = { CLAUDE_PROJECT_DIR: await $.session.root() };
  const argv = [...session.launcher, ...words];
  const { stdout, stderr, exitCode } = await $.process.run(argv, { env, timeoutMs: 600_000 });
  const text = shown(`\n${stdout}${stderr}`);
  const suggested =
    /(?<=^To (?:undo|redo|apply|discard|run or edit it|see the whole patch|watch it)[^:\n]*: )agent-bridge/gm;
  return { text: text.replace(suggested, "/bridge").trimEnd(), exitCode };
}

/**
 * Replaces control characters. The jar doesn't escape them in piped output, but this text goes on to a terminal.
 *
 * @param {string} text
 */
function shown(text) {
  return text.replaceAll("\r\n", "\n").replace(/[^\P{Cc}\n\t]/gu, "\uFFFD");
}

/** @param {Engine} $ @param {boolean} interactive */
async function start($, interactive) {
  const delegated = Number((await $.env.get("AGENT_BRIDGE_DEPTH")) ?? 0) !== 0 || (await $.env.get("CURSOR_AGENT"));
  const installed =
    (await findLauncher($, await $.env.get("HOME"))) ?? (await findLauncher($, await $.env.get("USERPROFILE")));
  if (delegated || !installed) return;
  const { home } = installed;
  Object.assign(session, { ...installed, interactive, answeredAt: Date.now() });
  for (const [name, title] of Object.entries(DELEGATES)) {
    await $.command.register({
      name,
      description: `Give ${title} a task, with this conversation as context`,
      argumentHint: DELEGATE_USAGE,
    });
  }
  await $.command.register({
    name: "bridge",
    description: "Show the plans' caps and the jobs, or cancel, undo, redo or apply one",
    argumentHint: BRIDGE_USAGE,
  });
  await $.command.register({
    name: "second-opinion",
    description: "Have Cursor review the uncommitted changes, or those since a ref",
    argumentHint: "[REF]",
  });
  await $.fs.write(`${home}/claude-plugin/last-run`, "");
  if (interactive) $.clock.every(WATCH_MS, () => watch($).catch((error) => noteFault($, error)));
}

/** Shows what this project's jobs are doing, and reports when a background job ends. @param {Engine} $ */
async function watch($) {
  const root = await $.session.root();
  const running = await names($, "running");
  const doing = [];
  for (const id of running) {
    const job = await $.fs.read(`${session.home}/jobs/${id}/job.json`).then(JSON.parse, () => undefined);
    const { agent, directory, ending, subject } = job?.outcome ?? {};
    if (ending?.status === "RUNNING" && subject?.role !== "REVIEWER" && isWithin(directory, root)) {
      doing.push(`${agent}: ${job.activity}`);
    }
  }
  show($, { jobs: doing.join(" | ") });
  const ended = (await names($, "untold")).filter((id) => !running.includes(id) && !session.asked.has(id));
  // Only the jar can tell that a job's process has died.
  const overdue = doing.length > 0 && Date.now() - session.askedAt > DEATH_WATCH_MS;
  if (doing.length === 0 || overdue) session.askedAt = Date.now();
  if (ended.length === 0 && !overdue) return;
  for (const id of ended) session.asked.add(id);
  for (const line of await ask($, "ended", {})) $.ui.log(line);
}

/** @param {string} directory @param {string} root */
function isWithin(directory, root) {
  return `${directory}/`.replaceAll("\\", "/").startsWith(`${root}/`.replaceAll("\\", "/"));
}

/** @param {Engine} $ @param {string} folder */
async function names($, folder) {
  const entries = await $.fs.list(`${session.home}/${folder}`).catch(() => []);
  return entries.map((entry) => entry.name);
}

/**
 * Updates the one status line. It shows the current step if there is one, or else the jobs, or else the pace warning.
 *
 * @param {Engine} $ @param {Partial<typeof session.lines>} lines
 */
function show($, lines) {
  const top = () => session.lines.step || session.lines.jobs || session.lines.pace;
  const before = top();
  Object.assign(session.lines, lines);
  if (top() !== before) $.ui.status(shown(top()) || undefined);
}

/** Returns the cap that is used up, if any. @param {Engine} $ */
async function fullCap($) {
  return (await $.session.usage()).rateLimits.find(isFull);
}

/** @param {Cap} cap */
function isFull(cap) {
  return cap.percentUsed >= 100 && Date.parse(cap.resetsAt ?? "") > Date.now();
}

/**
 * Returns the choice of agent to take over the conversation, if any. Unless the limit is certain, the jar first looks
 * up what the error was.
 *
 * @param {Engine} $ @param {boolean} certain
 */
async function choose($, certain) {
  const conversation = await $.session.id();
  const agreed = session.agreed?.conversation === conversation ? session.agreed.choice : undefined;
  /** @type {Offer} */
  const offer = await ask($, "limit", {
    certain,
    prompted: session.prompted,
    resetsAt: (await fullCap($))?.resetsAt,
    answeredAt: new Date(session.answeredAt).toISOString(),
    agent: agreed?.agent,
    write: agreed?.write,
  });
  if (offer.isLimit) session.paying = false;
  if (offer.note) $.ui.log(offer.note);
  if (!offer.question) return offer.choices[0];
  if (!session.interactive) return undefined;
  const options = [...offer.choices.map((choice) => choice.label), WAIT];
  const label = await $.ui.ask(offer.question, { header: "Usage limit", options }).catch(() => WAIT);
  const choice = offer.choices.find((each) => each.label === label);
  session.agreed = choice && { conversation, choice };
  return choice;
}

/** Yields the other agent's reply, and shows its steps below the prompt. @param {Engine} $ @param {object} job */
async function* run($, job) {
  const input = await request($, job);
  const env = { CLAUDE_PROJECT_DIR: await $.session.root() };
  const output = $.process.spawn({ argv: [...session.launcher, "plugin", "run"], input, env });
  let complaint = "";
  try {
    let piece = await output.next();
    for (; !piece.done; piece = await output.next()) {
      const { stream, text } = piece.value;
      if (stream === "stdout") yield text;
      else if (text.startsWith("> ")) show($, { step: text.split("\n", 1)[0]?.slice(2) ?? "" });
      else complaint ||= text.split("\n", 1)[0] ?? "";
    }
    if (piece.value.code !== 0) {
      await noteFault($, complaint || "It was stopped.");
      yield `\n\nagent-bridge stopped before the job's receipt. See /bridge jobs. ${complaint}`;
    }
  } finally {
    show($, { step: "" });
  }
}

/**
 * Returns a text about the jobs that ended while Claude could not answer.
 *
 * @param {Engine} $ @returns {Promise<string | undefined>}
 */
async function news($) {
  const wasAway = await $.fs.exists(`${session.home}/handoffs/${HOST}-${await $.session.id()}.away`);
  return wasAway ? (await ask($, "news", {})).text : undefined;
}

/** @param {Engine} $ @param {boolean} answered */
async function readCaps($, answered) {
  const caps = (await $.session.usage()).rateLimits;
  if (answered) session.paying = caps.some(isFull);
  return caps;
}

/**
 * Stores a step's readings of the caps. Warns when a cap starts being used too fast to last until its reset.
 *
 * @param {Engine} $ @param {Cap[]} caps
 */
async function noteCaps($, caps) {
  const readings = caps.map((cap) => ({ window: cap.kind, share: cap.percentUsed / 100, resetsAt: cap.resetsAt }));
  if (caps.length === 0 || JSON.stringify(caps) === session.storedCaps) return;
  session.storedCaps = JSON.stringify(caps);
  if (!(await $.fs.exists(`${session.home}/installed.json`))) return;
  const record = { format: 1, caps: readings, readAt: new Date() };
  await $.fs.write(`${await loginStore($)}/caps/${HOST}.json`, JSON.stringify(record));
  const before = session.capsAhead;
  session.capsAhead = caps.filter((cap) => isAhead(cap, before.includes(cap.kind))).map((cap) => cap.kind);
  if (before.length > 0 && session.capsAhead.length === 0) show($, { pace: "" });
  if (session.capsAhead.some((kind) => !before.includes(kind))) {
    /** @type {{ line: string, text: string, lastsMs: number } | { line: undefined }} */
    const advice = await ask($, "pace", {});
    if (!advice.line) return;
    show($, { pace: advice.line });
    $.clock.after(advice.lastsMs, () => show($, { pace: "" }));
    await $.session.append({ message: { type: "user", content: [{ type: "text", text: advice.text }] } });
  }
}

/**
 * Returns the folder where the jar looks for the caps of this window's login. `LimitStore` gives it the same name.
 *
 * @param {Engine} $
 */
async function loginStore($) {
  const tidy = (/** @type {string} */ path) => path.replace(/(?<!^)[\\/]+(\.[\\/]+)*|\\/g, "/").replace(/\/$/, "");
  const userHome = session.home.replace(/\/[^/]+$/, "");
  const folder = tidy(((await $.env.get("CLAUDE_CONFIG_DIR")) ?? "").trim().replace(/^~(?=[\\/])/, () => userHome));
  if (!folder || folder === tidy(`${userHome}/.claude`)) return session.home;
  const hash = folder.split("").reduce((sum, unit) => (Math.imul(31, sum) + unit.charCodeAt(0)) >>> 0, 0);
  return `${session.home}/logins/${hash.toString(16)}`;
}

/**
 * True if a cap is being used too fast to last until its reset: say, 60% used two hours into five. A cap that was
 * already ahead gets a margin of two points, or one on the borderline would warn again at every point.
 */
function isAhead(/** @type {Cap} */ cap, /** @type {boolean} */ wasAhead) {
  const left = (Date.parse(cap.resetsAt ?? "") - Date.now()) / 3_600_000 / (WINDOW_HOURS[cap.kind] ?? Number.NaN);
  return cap.percentUsed >= 10 && cap.percentUsed < 100 && cap.percentUsed + (wasAhead ? 2 : 0) > 100 * (1 - left);
}

/** @param {Engine} $ @param {string} operation @param {object} details */
async function ask($, operation, details) {
  const stdin = await request($, details);
  const env = { CLAUDE_PROJECT_DIR: await $.session.root() };
  const reply = await $.process.run([...session.launcher, "plugin", operation], { stdin, env, timeoutMs: 120_000 });
  if (reply.exitCode !== 0) throw new Error(reply.stderr);
  return JSON.parse(reply.stdout);
}

/** @param {Engine} $ @param {object} details */
async function request($, details) {
  const last = await $.session.messages({ last: 1 });
  const { value: mode } = await $.state.get({ plugin: "engine", key: "mode" });
  return JSON.stringify({
    host: HOST,
    conversation: await $.session.id(),
    directory: await $.session.root(),
    file: (await $.session.info()).transcriptPath,
    lastRow: (Array.isArray(last) && last[0]?.uuid) || "",
    planning: mode === undefined ? undefined : mode === "plan",
    ...details,
  });
}

/**
 * Records an error for `agent-bridge doctor` to show. After an uninstall, there is no folder to record it in.
 *
 * @param {Engine} $ @param {unknown} error
 */
async function noteFault($, error) {
  if (await $.fs.exists(`${session.home}/claude-plugin`)) {
    await $.fs.write(`${session.home}/claude-plugin/last-run`, String(error));
  }
}

/**
 * Finds the command that starts the jar. On Windows there is no launcher script, so start.json holds Java's command
 * line.
 *
 * @param {Engine} $ @param {string} [userHome]
 */
async function findLauncher($, userHome) {
  if (!userHome) return undefined;
  const home = `${userHome}/.agent-bridge`;
  if (await $.fs.exists(`${home}/bin/agent-bridge`)) return { home, launcher: [`${home}/bin/agent-bridge`] };
  if (!(await $.fs.exists(`${home}/start.json`))) return undefined;
  return { home, launcher: JSON.parse(await $.fs.read(`${home}/start.json`)) };
}
