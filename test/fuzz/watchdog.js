/** A thread that ends its process when one case hangs or fills the memory, which the main thread cannot notice. */
import { writeSync } from 'node:fs';
import { workerData } from 'node:worker_threads';

const MOST_BYTES = 2 * 2 ** 30;
/** For a case that waits for something that never comes. Long, because the machine may be busy. */
const IDLE_MS = 300_000;

const { begun, hangSeconds } = workerData;
const cpuSeconds = () => (process.cpuUsage().user + process.cpuUsage().system) / 1e6;
let last = { count: -1, cpu: 0, time: 0 };

function end(cause) {
  writeSync(2, `${cause}\n`);
  process.kill(process.pid, 'SIGKILL');
}

setInterval(() => {
  const count = Atomics.load(begun, 0);
  if (count !== last.count) last = { count, cpu: cpuSeconds(), time: Date.now() };
  if (cpuSeconds() - last.cpu > hangSeconds || Date.now() - last.time > IDLE_MS) end('A hang: the case does not end.');
  if (process.memoryUsage.rss() > MOST_BYTES) end('A huge allocation: the process holds over 2 GiB.');
}, 100);
