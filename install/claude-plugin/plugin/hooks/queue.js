// The queue in Claude Code: `/bridge queue`, and the notice that a queue has been left paused.

import { ask } from "./jar.js";
import { session } from "./session.js";

/** @typedef {import("./session.js").Engine} Engine */

/** The options of `queue add` that take no value. Any other takes the word after it. */
const FLAGS = ["--write", "--unconfined", "--branches", "--web", "--hold", "--isolate", "--no-undo", "--help"];

const OPTION = /^(--[a-z][a-z-]*)(?:=|\s+|$)/;
const VALUE = /^(?:"([^"]*)"|'([^']*)'|(\S+))(?:\s+|$)/;

/**
 * Splits what follows `/bridge` into the jar's arguments. No shell reads it, so a task or a reply is simply the rest of
 * the text, with its quotes and line breaks. Only an option's value may be put in quotes, as a check usually must.
 *
 * @param {string} typed
 */
export function queueArguments(typed) {
  const [, id, reply] = /^\s*queue\s+reply\s+(\S+)\s+(\S.*)$/s.exec(typed) ?? [];
  if (id && reply) return ["queue", "reply", "--", id, reply.trimEnd()];
  let [, rest] = /^\s*queue\s+add\s+(\S.*)$/s.exec(typed) ?? [];
  if (!rest) return typed.trim().split(/\s+/);
  const words = ["queue", "add"];
  for (let option = OPTION.exec(rest); option?.[1]; option = OPTION.exec(rest)) {
    rest = rest.slice(option[0].length);
    const value = FLAGS.includes(option[1]) ? null : VALUE.exec(rest);
    words.push(value ? `${option[1]}=${value[1] ?? value[2] ?? value[3]}` : option[1]);
    rest = rest.slice(value?.[0].length ?? 0);
  }
  return rest.trim() ? [...words, "--", rest.trimEnd()] : words;
}

/**
 * Words the commands that the queue suggests as they are typed in Claude Code.
 *
 * @param {{ text: string, exitCode: number }} printed
 */
export function withQueueCommands({ text, exitCode }) {
  return { text: text.replace(/(?<=^ *|`|: )agent-bridge(?=\s(?:queue|apply|jobs)\b)/gm, "/bridge"), exitCode };
}

/** Only the jar can tell whether the worker is alive, so it is asked if any task is unfinished. @param {Engine} $ */
export async function tellIfPaused($) {
  const stored = await $.fs.read(`${session.home}/queue/tasks.json`).catch(() => "");
  if (!/"state":"(?:QUEUED|WAITING|RUNNING)"/.test(stored)) return;
  const { line } = await ask($, "paused", {});
  if (line) $.ui.log(line);
}
