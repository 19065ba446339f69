/** The process in which `fuzz` checks properties. It notes each case before it runs, since a case may end it. */
import { openSync, writeSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import fc from 'fast-check';
import { derive } from '../../src/core/seed';
import type { Job, Progress } from './fuzz';
import { asFastCheck, type Property } from './property';

/** Three times the most that a data file may unpack to. Buffers that are never written to do not show as memory in use. */
const MOST_NEW_BYTES = 768 * 2 ** 20;

const { module, seed, seconds, hangSeconds, notes }: Job & { notes: string } = JSON.parse(process.argv[2]);
const properties: Record<string, Property> = (await import(/* @vite-ignore */ module)).default;
const progress: Progress = { cases: {}, seconds: 0, faults: [] };
const file = openSync(notes, 'w');
const begun = new Int32Array(new SharedArrayBuffer(4));
new Worker(new URL('./watchdog.js', import.meta.url), { workerData: { begun, hangSeconds } });

const start = process.cpuUsage();
function note(): void {
  const { user, system } = process.cpuUsage(start);
  progress.seconds = (user + system) / 1e6;
  writeSync(file, `${JSON.stringify(progress)}\n`, 0);
}

function watched(name: string, property: Property): Property {
  async function check(input: never): Promise<void> {
    progress.cases[name] = (progress.cases[name] ?? 0) + 1;
    progress.running = { property: name, input: fc.stringify(input) };
    note();
    Atomics.add(begun, 0, 1);
    const before = process.memoryUsage().arrayBuffers;
    await property.check(input);
    const taken = process.memoryUsage().arrayBuffers - before;
    await setImmediate(); // so that an unhandled rejection falls on the case that caused it
    if (taken > MOST_NEW_BYTES) throw new Error(`A huge allocation: ${taken >>> 20} MiB of buffers.`);
  }
  return { ...property, check };
}

// Each property gets an equal share of the time, until it fails.
const live = Object.keys(properties).map((name) => ({ name, rounds: 0, spent: 0 }));
while (live.length > 0 && progress.seconds < seconds) {
  const [next] = live.sort((a, b) => a.spent - b.spent);
  const [property, before] = [properties[next.name], progress.seconds];
  const { failed, errorInstance } = await fc.check(asFastCheck(watched(next.name, property)), {
    seed: derive(seed, next.name, next.rounds++),
    numRuns: property.runs,
    endOnFailure: true,
  });
  if (failed) {
    progress.faults.push({ ...progress.running, cause: String((errorInstance as Error)?.stack ?? errorInstance) });
    live.shift();
  }
  note();
  next.spent += progress.seconds - before;
}
progress.running = undefined;
note();
process.exit(0);
