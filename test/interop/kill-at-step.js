// Loaded before the program. It kills the process when the event of the step in KILL_STEP is in the log: with
// KILL_WHEN=before, just before that step is committed, and otherwise just after.
import { readFileSync } from 'node:fs';
import fs from 'node:fs/promises';
import { syncBuiltinESMExports } from 'node:module';

const { KILL_STEP, KILL_WHEN } = process.env;
const { rename } = fs;
fs.rename = async (from, to) => {
  const log = to.endsWith('run.json') ? readFileSync(to.replace(/run\.json$/, 'events.jsonl'), { flag: 'a+' }) : '';
  const due = log.includes(`{"event":"step","step":${KILL_STEP},`);
  if (!due || KILL_WHEN !== 'before') await rename(from, to);
  if (due) process.kill(process.pid, 'SIGKILL');
};
syncBuiltinESMExports();
