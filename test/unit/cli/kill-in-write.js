// Loaded before the program. It kills the process at the file operation whose number is in KILL_AT.
import fs from 'node:fs/promises';
import { syncBuiltinESMExports } from 'node:module';

let left = Number(process.env.KILL_AT);
for (const name of ['open', 'rename', 'rm', 'truncate']) {
  const operation = fs[name];
  fs[name] = (...args) => {
    if (left-- === 0) process.kill(process.pid, 'SIGKILL');
    return operation(...args);
  };
}
syncBuiltinESMExports();
