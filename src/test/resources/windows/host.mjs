// Starts a program as a host built on Node does. Under Wine, Java can't read a Linux pipe and PowerShell needs a console.
import { spawn } from 'node:child_process';
import { createReadStream, writeSync } from 'node:fs';

const [command, ...words] = process.argv.slice(2);
const program = spawn(command, words, { windowsHide: true });
program.stdout.on('data', (bytes) => writeSync(1, bytes));
program.stderr.on('data', (bytes) => writeSync(2, bytes));
program.on('close', (code) => process.exit(code));
createReadStream('', { fd: 0 })
  .on('data', (bytes) => program.stdin.write(bytes))
  .on('end', () => program.stdin.end());
