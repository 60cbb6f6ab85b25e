// Holds a file open, as a virus scanner would, until an undo has been seen waiting to replace it.
import { existsSync, openSync, writeFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';

openSync(process.argv[2]);
writeFileSync('S:/reading', '');
for (let seen = 0; seen < 10; await setTimeout(20)) seen = existsSync('.agent-bridge-undo.tmp') ? seen + 1 : 0;
