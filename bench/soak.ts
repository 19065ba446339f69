/**
 * `npm run bench:soak [-- PATH=VALUE…]`: 1,000 steps of the default preset under Node, with the memory and the size of the
 * run's folder at each tenth. It fails if memory grows. See docs/performance.md.
 */
import { mkdtempSync, readdirSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import * as tf from '@tensorflow/tfjs';
import { NO_DATA } from '../src/core/dataset';
import type { RunEvent } from '../src/core/events';
import { runTraining } from '../src/host/jobs';
import { configOf } from '../src/host/plan';
import { DEFAULT_PRESET } from '../src/host/presets';
import { folderStore } from '../src/store/node/folder-store';
import { openLedger } from '../test/support/gpu-ledger';
import { platform } from '../test/support/program';

/** What the second half of the run may add to the most that the first half used. */
const SLACK = 1.1;
const mib = (bytes: number): number => Math.round((10 * bytes) / 2 ** 20) / 10;

const settings = Object.fromEntries(process.argv.slice(2).map((pair) => pair.split('=')));
const config = configOf({ preset: DEFAULT_PRESET, settings: { steps: '1000', backend: 'simd', ...settings } });
const ledger = config.backend === 'webgpu' && (await platform.gpu?.()) ? openLedger() : undefined;
const folder = mkdtempSync(join(tmpdir(), 'rehearse-soak-'));
setFlagsFromString('--expose-gc');
const collectGarbage: () => void = runInNewContext('gc');

const samples: Record<string, number>[] = [];
function emit(event: RunEvent): void {
  if (event.event === 'eval' && event.split === 'test') console.log(JSON.stringify({ ...event, metrics: undefined }));
  if (event.event !== 'step' || event.step % Math.ceil(config.steps / 10) !== 0) return;
  collectGarbage();
  const memory = {
    processMiB: mib(process.memoryUsage().rss),
    tensors: tf.memory().numTensors,
    gpuMiB: mib(ledger?.bytes ?? 0),
  };
  const sizes = readdirSync(folder, { recursive: true }).map((name) => statSync(join(folder, String(name))).size);
  const rest = { heapMiB: mib(process.memoryUsage().heapUsed), folderMiB: mib(sizes.reduce((a, b) => a + b)) };
  samples.push(memory);
  console.log(JSON.stringify({ event: 'soak', step: event.step, ...memory, ...rest }));
}

const job = { config, dataset: NO_DATA, platform, signal: new AbortController().signal, emit };
await runTraining(job, folderStore(folder)).finally(() => rmSync(folder, { recursive: true }));
const most = (some: typeof samples, name: string): number => Math.max(...some.map((sample) => sample[name]));
const grew = Object.keys(samples[0]).filter(
  (name) => most(samples, name) > SLACK * most(samples.slice(0, samples.length / 2), name),
);
console.log(JSON.stringify({ event: 'done', grew }));
process.exit(grew.length > 0 ? 1 : 0);
