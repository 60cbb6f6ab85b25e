// Stands in for git.exe by handing the call to the test's GitRelay.
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';

const file = `S:/git-calls/${crypto.randomUUID()}`;
const stdin = await text(process.stdin);
writeFileSync(file, JSON.stringify({ arguments: process.argv.slice(2), directory: process.cwd(), variables: process.env, stdin }));
renameSync(file, `${file}.call`);
while (!existsSync(`${file}.call.reply`)) await setTimeout(10);

const reply = JSON.parse(readFileSync(`${file}.call.reply`, 'utf8'));
process.stdout.write(reply.stdout);
process.stderr.write(reply.stderr);
process.exitCode = reply.exitCode;
