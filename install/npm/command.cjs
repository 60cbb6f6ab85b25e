#!/usr/bin/env node
// The command that npm installs. It finds this platform's package, and runs the jar there on the runtime beside it.
"use strict";

const { spawn, spawnSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const tty = require("node:tty");

const WINDOWS = process.platform === "win32";
const PLATFORM = `${process.platform}-${process.arch}`;
const WITH_JAVA = "It also runs on any Java 17 or later: get bridge.jar, and run `java -jar bridge.jar install`.";
const STATE = path.join(os.homedir(), ".agent-bridge");
const TWO_BUILDS =
  `This agent-bridge is npm's, and your agents use another build, in ${STATE}. To give them this one, run ` +
  "`agent-bridge install`. To keep theirs, run `npm uninstall --global agent-bridge`.\n";

/** A command ends before a better compiler could pay off, and stdout may carry a protocol. */
const JVM_FLAGS = ["-XX:TieredStopAtLevel=1", "-XX:-UsePerfData", "-Xlog:disable", "-XX:+DisplayVMOutputToStderr"];

/** @param {string} message @returns {never} */
function fail(message) {
  fs.writeSync(2, `${message}\n${WITH_JAVA}\n`);
  process.exit(1);
}

/** @param {string} folder @returns {{ name: string, version: string, optionalDependencies: Record<string, string> }} */
function manifestIn(folder) {
  return JSON.parse(fs.readFileSync(path.join(folder, "package.json"), "utf8"));
}

/** Returns the folder of the package that has the jar and this platform's runtime. */
function platformPackage() {
  const own = manifestIn(__dirname);
  const name = `${own.name}-${PLATFORM}`;
  if (!(name in own.optionalDependencies)) fail(`agent-bridge has no package for ${PLATFORM}.`);
  const folder = (require.resolve.paths(name) ?? [])
    .map((modules) => path.join(modules, name))
    .find((each) => fs.existsSync(path.join(each, "bridge.jar")) && manifestIn(each).version === own.version);
  return (
    folder ??
    fail(
      `agent-bridge needs its package ${name} ${own.version}, which npm has not installed. Install both packages in ` +
        "one command, without --omit=optional. On Linux, that package needs glibc, so it doesn't suit Alpine.",
    )
  );
}

/**
 * Returns the command line of the copy that `agent-bridge install` made of this very jar, if there is one. That copy
 * starts sooner, and the jobs that it leaves in the background don't depend on npm's folder.
 *
 * @param {string} jar @returns {string[] | undefined}
 */
function installedCopy(jar) {
  try {
    const jars = fs.readdirSync(STATE).filter((name) => /^bridge(-\w+)?\.jar$/.test(name));
    const content = fs.readFileSync(jar);
    if (!jars.some((name) => content.equals(fs.readFileSync(path.join(STATE, name))))) {
      if (jars.length > 0) fs.writeSync(2, TWO_BUILDS);
      return undefined;
    }
    const start = WINDOWS
      ? JSON.parse(fs.readFileSync(path.join(STATE, "start.json"), "utf8"))
      : [path.join(STATE, "bin", "agent-bridge")];
    fs.accessSync(start[0], fs.constants.X_OK);
    return start;
  } catch {
    return undefined;
  }
}

/** On Linux, Java can name a non-ASCII path only under a UTF-8 locale that is really installed. */
function withUtf8Locale() {
  if (process.platform !== "linux") return process.env;
  const charset = spawnSync("locale", ["charmap"], { encoding: "utf8", stdio: ["ignore", "pipe", "ignore"] }).stdout;
  return charset?.trim() === "UTF-8" ? process.env : { ...process.env, LC_ALL: "C.UTF-8" };
}

/**
 * Stops the child if this process is killed outright, since an agent must not go on working for nobody. A shell waits
 * for the end of a pipe that only we hold. On Windows, Node already ends its children with itself.
 *
 * @param {import("node:child_process").ChildProcess} child
 */
function tieToThisProcess(child) {
  if (WINDOWS || !child.pid) return;
  const script = 'read -r _ || kill "$1"';
  const watcher = spawn("/bin/sh", ["-c", script, "sh", String(child.pid)], {
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
  });
  // The child's id may go to another process once it has exited, so the watcher goes at once.
  child.on("exit", () => watcher.kill("SIGKILL"));
}

/** Runs the program in this process's place, as far as Node can. @param {string[]} line @param {NodeJS.ProcessEnv} env */
function become(line, env) {
  const onTerminal = [0, 1, 2].some((stream) => tty.isatty(stream));
  // Node forgets that nohup has switched hang-ups off. Under nohup no stream is a terminal, so we go by that.
  const ignoresHangUp = !onTerminal && !WINDOWS;
  const [program, ...words] = ignoresHangUp ? ["/bin/sh", "-c", 'trap "" HUP; exec "$@"', "sh", ...line] : line;
  const child = spawn(program, words, { stdio: "inherit", env });
  tieToThisProcess(child);
  // A terminal sends Ctrl-C to the child as well, and a second one would end it before it prints its receipt.
  process.on("SIGINT", () => onTerminal || child.kill("SIGINT"));
  process.on("SIGTERM", () => child.kill("SIGTERM"));
  process.on("SIGHUP", () => child.kill(WINDOWS ? "SIGTERM" : "SIGHUP"));
  child.on("error", cannotStart);
  child.on("exit", (code, signal) => {
    // This is how a shell says that it found no such program, or that the system lacks the program's libraries.
    if (code === 126 || code === 127) cannotStart();
    process.exit(signal ? 128 + os.constants.signals[signal] : (code ?? 1));
  });
}

/** @param {Error} [error] */
function cannotStart(error) {
  fail(`agent-bridge can't start its runtime on this system. ${error?.message ?? ""}`.trim());
}

const words = process.argv.slice(2);
const folder = platformPackage();
const jar = path.join(folder, "bridge.jar");
// These two commands replace or delete the installed copy, so they must not run from it.
const installed = ["install", "uninstall"].includes(words[0]) ? undefined : installedCopy(jar);
if (installed) {
  become([...installed, ...words], process.env);
} else {
  const java = path.join(folder, "runtime", "bin", WINDOWS ? "java.exe" : "java");
  become([java, ...JVM_FLAGS, "-jar", jar, ...words], withUtf8Locale());
}
