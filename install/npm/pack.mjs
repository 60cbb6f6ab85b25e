// Packs the jar for npm: one package with the command, and for each JDK one with the jar and a runtime from jlink.
//
//   node pack.mjs VERSION JAR OUTPUT-FOLDER OWN-JDK [JDK...]
//
// OWN-JDK is the one that built the jar. It is packed if no other is given, and lends its jlink to other platforms.

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

const NAME = "agent-bridge";
const HERE = path.dirname(fileURLToPath(import.meta.url));
const THIS_PLATFORM = `${process.platform}-${process.arch}`;

/** The installer copies a runtime that has this file, into a folder that is named after the file's text. */
const RUNTIME_ID = "agent-bridge-runtime.txt";

/** These come with the module that converts images, and serve fonts, sound and a splash screen. */
const UNUSED_LIBRARY = /(fontmanager|freetype|jsound|splashscreen)\.(so|dylib|dll)$/;

/** @type {Record<string, string>} What a JDK's `release` file says, and what npm calls the same. */
const NPM_NAMES = {
  Linux: "linux",
  Darwin: "darwin",
  Windows: "win32",
  x86_64: "x64",
  amd64: "x64",
  aarch64: "arm64",
};

/** @typedef {{ home: string, os: string, cpu: string, platform: string, feature: number }} Jdk */

/** @param {string} folder @returns {Jdk} */
function readJdk(folder) {
  const home = [folder, path.join(folder, "Contents", "Home")].find((at) => fs.existsSync(path.join(at, "release")));
  if (!home) throw new Error(`${folder} is not a JDK, because it has no file named "release".`);
  const release = fs.readFileSync(path.join(home, "release"), "utf8");
  const value = (/** @type {string} */ key) => new RegExp(`^${key}="(.*)"`, "m").exec(release)?.[1] ?? "";
  const [os, cpu] = [NPM_NAMES[value("OS_NAME")], NPM_NAMES[value("OS_ARCH")]];
  if (!os || !cpu || value("LIBC") === "musl") {
    const system = [value("OS_NAME"), value("OS_ARCH"), value("LIBC")].join(" ").trim();
    throw new Error(`There is no package for ${system}, which ${folder} is for. Use bridge.jar with Java there.`);
  }
  const feature = Number.parseInt(value("JAVA_VERSION"), 10);
  if (!(feature >= 17)) throw new Error(`${folder} is Java ${value("JAVA_VERSION")}. The jar needs 17 or later.`);
  return { home, os, cpu, platform: `${os}-${cpu}`, feature };
}

/** Another platform's jlink can't run here, and ours only links the modules of its own version. @param {Jdk} jdk @param {Jdk[]} all */
function linkerFor(jdk, all) {
  const linker = [jdk, ...all].find((each) => each.platform === THIS_PLATFORM && each.feature === jdk.feature);
  if (!linker) throw new Error(`To pack ${jdk.home}, set JAVA_HOME to a JDK ${jdk.feature} for ${THIS_PLATFORM}.`);
  if (linker !== jdk && !fs.existsSync(path.join(jdk.home, "jmods"))) {
    throw new Error(`${jdk.home} has no folder "jmods". Its vendor offers that as a download of its own.`);
  }
  return linker;
}

/** @param {Jdk} jdk @param {Jdk} linker @param {string} runtime the folder to write */
function link(jdk, linker, runtime) {
  const modules = fs.readFileSync(path.join(HERE, "modules.txt"), "utf8").match(/^[\w.]+/gm) ?? [];
  const linked = `${runtime}-linked`;
  const options = ["--add-modules", modules.join(","), "--output", linked];
  if (linker !== jdk) options.push("--module-path", path.join(jdk.home, "jmods"));
  // The modules stay uncompressed, because they load faster so, and the package is compressed as a whole.
  options.push("--strip-java-debug-attributes", "--no-header-files", "--no-man-pages");
  execFileSync(path.join(linker.home, "bin", "jlink"), options, { stdio: "inherit" });
  // npm leaves links out of a package, and jlink makes links of the licences that modules share.
  for (const name of filesIn(linked).filter((each) => !UNUSED_LIBRARY.test(each))) {
    fs.mkdirSync(path.dirname(path.join(runtime, name)), { recursive: true });
    fs.copyFileSync(path.join(linked, name), path.join(runtime, name));
  }
  fs.rmSync(linked, { recursive: true });
  const digest = createHash("sha256");
  for (const name of filesIn(runtime)) digest.update(name).update(fs.readFileSync(path.join(runtime, name)));
  fs.writeFileSync(path.join(runtime, RUNTIME_ID), `${jdk.feature}-${digest.digest("hex").slice(0, 12)}\n`);
}

/** @param {string} folder */
function filesIn(folder) {
  return fs
    .readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((name) => fs.statSync(path.join(folder, name)).isFile())
    .sort();
}

/** Packs a folder, and returns the file. @param {string} folder @param {{ name: string, version: string } & Record<string, unknown>} manifest */
function pack(folder, manifest) {
  fs.writeFileSync(path.join(folder, "package.json"), `${JSON.stringify(manifest, null, 2)}\n`);
  fs.copyFileSync(path.join(HERE, "..", "..", "LICENSE"), path.join(folder, "LICENSE"));
  // On Windows, npm is a batch file, which only a shell starts. No path is on its command line.
  execFileSync("npm", ["pack", "--silent", "--offline"], { cwd: folder, shell: process.platform === "win32" });
  const name = `${manifest.name}-${manifest.version}.tgz`;
  const { size } = fs.statSync(path.join(folder, name));
  console.log(`${name}: ${Math.ceil(size / 1e5) / 10} MB`);
  return path.join(folder, name);
}

/** @param {string} version @param {string} jar @param {Jdk} jdk @param {Jdk} linker @param {string} folder */
function packPlatform(version, jar, jdk, linker, folder) {
  link(jdk, linker, path.join(folder, "runtime"));
  fs.copyFileSync(jar, path.join(folder, "bridge.jar"));
  return pack(folder, {
    name: `${NAME}-${jdk.platform}`,
    version,
    description: `The jar of ${NAME}, and a Java runtime for ${jdk.platform}.`,
    license: "MIT AND GPL-2.0-only WITH Classpath-exception-2.0",
    os: [jdk.os],
    cpu: [jdk.cpu],
    libc: jdk.os === "linux" ? ["glibc"] : undefined,
    preferUnplugged: true,
  });
}

/** @param {string} version @param {Jdk[]} jdks @param {string} folder */
function packCommand(version, jdks, folder) {
  fs.mkdirSync(folder, { recursive: true });
  // A checkout with CRLF endings would give a first line that no system can start.
  const command = fs.readFileSync(path.join(HERE, "command.cjs"), "utf8").replaceAll("\r\n", "\n");
  fs.writeFileSync(path.join(folder, "command.cjs"), command, { mode: 0o755 });
  return pack(folder, {
    name: NAME,
    version,
    description: "Makes your Claude Code, Cursor and Codex plans work as one.",
    license: "MIT",
    bin: { [NAME]: "command.cjs" },
    engines: { node: ">=18" },
    optionalDependencies: Object.fromEntries(jdks.map((jdk) => [`${NAME}-${jdk.platform}`, version])),
  });
}

/** @param {string[]} words */
function main([version, jar, output, ownJdk, ...folders]) {
  if (!ownJdk) throw new Error("Usage: node pack.mjs VERSION JAR OUTPUT-FOLDER OWN-JDK [JDK...]");
  const own = readJdk(ownJdk);
  const jdks = folders.length > 0 ? folders.map(readJdk) : [own];
  const twice = jdks.find((jdk, at) => jdks.findIndex((other) => other.platform === jdk.platform) !== at);
  if (twice) throw new Error(`Two of the JDKs are for ${twice.platform}. Give one for each platform.`);
  const linkers = jdks.map((jdk) => linkerFor(jdk, [...jdks, own]));
  fs.mkdirSync(output, { recursive: true });
  const stage = fs.mkdtempSync(path.join(output, "stage-"));
  try {
    const packages = jdks.map((jdk, at) =>
      packPlatform(version, jar, jdk, linkers[at], path.join(stage, jdk.platform)),
    );
    packages.push(packCommand(version, jdks, path.join(stage, "command")));
    // People install whatever the folder holds, so no package of an earlier build may stay there.
    for (const name of fs.readdirSync(output)) {
      if (name.startsWith(`${NAME}-`) && name.endsWith(".tgz")) fs.rmSync(path.join(output, name));
    }
    for (const file of packages) fs.renameSync(file, path.join(output, path.basename(file)));
  } finally {
    fs.rmSync(stage, { recursive: true });
  }
}

try {
  main(process.argv.slice(2));
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
}
