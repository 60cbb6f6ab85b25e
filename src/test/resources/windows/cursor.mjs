// Stands in for Cursor's CLI. It acts on the words of its task, and answers with the task and its own directory.
import { spawn, spawnSync } from 'node:child_process';
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';

const task = await text(process.stdin);
const print = (event) => console.log(JSON.stringify({ session_id: 'c0ffee00-0000-4000-8000-000000000001', ...event }));
print({ type: 'system', subtype: 'init', model: 'Stand-in' });

if (task.includes('fork')) {
  // Detached, or Node would end them itself. Each has its name last on its command line.
  const options = { detached: true, stdio: 'ignore' };
  const idler = (name) => ['-e', 'setInterval(() => {}, 1000)', name];
  const launch = `child_process.spawn(process.execPath, ${JSON.stringify(idler('idle-orphan'))}, ${JSON.stringify(options)}).unref()`;
  spawn(process.execPath, idler('idle-child'), options).unref();
  spawn(process.execPath, idler('idle-worker-server'), options).unref();
  spawnSync(process.execPath, ['-e', launch], options);
}
if (task.includes('edit')) {
  writeFileSync('kept.txt', 'new\n');
  writeFileSync('añadido 日本.txt', 'new\n');
  rmSync('gone', { recursive: true });
}
while (task.includes('wait') && !existsSync('S:/go')) await setTimeout(50);

const answer = `${task} in ${process.cwd()}`;
print({ type: 'assistant', message: { role: 'assistant', content: [{ type: 'text', text: answer }] } });
print({ type: 'result', subtype: 'success', is_error: false, result: answer });
