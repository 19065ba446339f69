/** The program in the archive that `npm run bench:pack` writes. See docs/reference/performance.md. */
import { parseArgs } from 'node:util';
import { messageOf } from '../../src/core/errors';
import { loadDawn } from '../../src/platform/node/platform';
import { findAdapter, openWebGpu } from '../../src/tensor/webgpu';
import { largestTensorMiB } from '../../src/tensor/webgpu/adapter';
import type { KernelChoice } from '../../src/tensor/webgpu/choice';
import { QUICK_SHADERS } from '../../test/support/dawn-flags';
import { openLedger } from '../../test/support/gpu-ledger';
import { storedChoice, TILED } from '../../test/support/gpu-variants';
import { runCounts } from './counts';
import { runKernels } from './kernels';
import { MODEL_NAMES, modelOf } from './models';
import { Report } from './report';
import { runSteps } from './step';
import { runTests } from './tests';

const PARTS = ['tests', 'kernels', 'step', 'counts'];
const USAGE = `Usage: ./run [PART...] [OPTION...], or node bench.mjs in place of ./run

The parts are ${PARTS.join(', ')}. With none, all are run.

  --model NAME   Only this one of ${MODEL_NAMES.join(', ')}. May be repeated.
  --small        Tiny shapes, fewer test cases and quicker compiling, for a software adapter.
  --as-gpu       Give a software adapter the contests of a GPU, which take very long there.
  --minutes N    Start nothing new after so long. The default is 8.
  --json FILE    Also write each result there, as a line of JSON.

It exits with 1 if anything failed, 2 if it could not start, and 3 if anything was left out.`;

function stop(message: string): never {
  console.error(message);
  process.exit(2);
}

function readArguments() {
  const flag = { type: 'boolean', default: false } as const;
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      model: { type: 'string', multiple: true, default: MODEL_NAMES },
      minutes: { type: 'string', default: '8' },
      json: { type: 'string' },
      small: flag,
      'as-gpu': flag,
      help: flag,
    },
  });
  const unknown =
    positionals.find((part) => !PARTS.includes(part)) ?? values.model.find((name) => !MODEL_NAMES.includes(name));
  if (unknown !== undefined) throw new Error(`There is no part or model named "${unknown}"`);
  if (!(Number(values.minutes) > 0)) throw new Error('--minutes takes a positive number');
  return { ...values, parts: positionals.length > 0 ? positionals : PARTS };
}

const options = await (async () => readArguments())().catch((error) => stop(`${messageOf(error)}.\n\n${USAGE}`));
const { parts, small } = options;
if (options.help) {
  console.log(USAGE);
  process.exit(0);
}

await import('webgpu').catch((error) => stop(`Dawn could not be loaded: ${messageOf(error)}`));
const quickShaders = small || parts.every((part) => part === 'counts');
const adapter =
  (await findAdapter(await loadDawn(quickShaders ? [QUICK_SHADERS] : []))) ??
  stop(
    "No WebGPU adapter was found. On Linux, check that the GPU's Vulkan driver is installed, or name its file in VK_DRIVER_FILES.",
  );
if (adapter.software && !small && parts.some((part) => part === 'kernels' || part === 'step')) {
  stop(`The adapter is ${adapter.description}, which would take hours. Add --small, or check the GPU's driver.`);
}
const found = options['as-gpu'] ? { ...adapter, software: false } : adapter;
const models = options.model.map((name) => modelOf(name, small));
const report = new Report(60_000 * Number(options.minutes), options.json);
const about = { adapter: found.description, node: process.version, tensorMiB: largestTensorMiB(found.adapter), small };
console.log(JSON.stringify(about));
report.keep(about);

const fixedChoices: Record<string, KernelChoice> = {
  'version 1': { version: 1, fewRows: 'lanes', fewTiles: 'lanes', manyTiles: 'workgroup8', cacheTeams: 8 },
  tiled: storedChoice(TILED, about.tensorMiB),
};
const choices = { ...fixedChoices };

if (parts.includes('tests')) await runTests(found, small, report);
if (parts.includes('kernels') || parts.includes('step')) {
  report.section('Opening, with the contests');
  await report.attempt('timing', async () => {
    const start = performance.now();
    const device = await openWebGpu(found);
    try {
      choices.timed = device.kernelChoice;
      const opened = { seconds: (performance.now() - start) / 1000, timestamps: device.timestamps, ...choices.timed };
      console.log(JSON.stringify(opened));
      report.keep(opened);
      if (parts.includes('kernels')) for (const model of models) await runKernels(device, model, small, report);
    } finally {
      await device.dispose();
    }
  });
}
if (parts.includes('step')) for (const model of models) await runSteps(model, choices, small, report);
if (parts.includes('counts')) {
  const ledger = openLedger(); // Not before, since it slows every call.
  for (const model of models) await runCounts(model, fixedChoices, ledger, report);
}

const { failures, skipped } = report;
report.section(`${failures.length} failed, ${skipped.length} left out`);
for (const line of failures.slice(0, 20)) console.log(`Failed: ${line}`);
for (const line of skipped) console.log(`Left out: ${line}`);
// Dawn would keep the process alive.
process.stdout.write('', () => process.exit(failures.length > 0 ? 1 : skipped.length > 0 ? 3 : 0));
