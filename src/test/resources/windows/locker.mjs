// Holds a file open and shares it with nobody, as an IDE does with its index.
import { openSync, writeFileSync } from 'node:fs';

const EXCLUSIVE = 0x10000000;
openSync(process.argv[2], EXCLUSIVE);
writeFileSync('S:/locked', '');
setInterval(() => {}, 1000);
