/**
 * `npm run bench:soak [-- PATH=VALUE…]`: 1,000 steps of the default preset under Node, with the memory and the size of the
 * run's folder at each tenth. It fails if memory grows. See docs/reference/performance.md.
 */
import { mkdtempSync, readdirSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import * as tf from '@tensorflow/tfjs';
import { NO_DATA } from '../src/core/dataset';
import type { RunEvent } from '../src/core/events';
import { runTraining } from '../src/run/jobs';
import { configOf } from '../src/settings/plan';
import { DEFAULT_PRESET } from '../src/settings/presets';
import { folderStore } from '../src/store/node/folder-store';
import { openLedger } from '../test/support/gpu-ledger';
import { platform } from '../test/support/program';
import { Growth, mib } from './growth';

const settings = Object.fromEntries(process.argv.slice(2).map((pair) => pair.split('=')));
const config = configOf({ preset: DEFAULT_PRESET, settings: { steps: '1000', backend: 'simd', ...settings } });
const ledger = config.backend === 'webgpu' && (await platform.gpu?.()) ? openLedger() : undefined;
const folder = mkdtempSync(join(tmpdir(), 'rehearse-soak-'));
setFlagsFromString('--expose-gc');
const collectGarbage: () => void = runInNewContext('gc');

const growth = new Growth();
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
  growth.note(event.step, memory, {
    heapMiB: mib(process.memoryUsage().heapUsed),
    folderMiB: mib(sizes.reduce((a, b) => a + b)),
    buffersMade: ledger?.made.buffers,
    pipelinesMade: ledger?.made.pipelines,
  });
}

const job = { config, dataset: NO_DATA, platform, signal: new AbortController().signal, emit };
await runTraining(job, folderStore(folder)).finally(() => rmSync(folder, { recursive: true }));
process.exit(growth.verdict());
