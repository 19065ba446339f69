import { realpath } from 'node:fs/promises';
import type { RunConfig } from '../core/config';
import { type Split, splitNamed } from '../core/environment';
import { InputError } from '../core/errors';
import type { RunEvent } from '../core/events';
import type { CompareEvent, Side } from '../experiment/compare-checkpoints';
import { datasetFor } from '../platform/node/files';
import { chosenCheckpoint, type StepChoice } from '../run/chosen-step';
import { type Command, type Invocation, interruption, openRun } from './command';
import { costLines } from './cost';
import { changeLines, comparisonLines, scoreLines } from './eval-lines';
import { COMMON_FLAGS, configFrom, type Flags, stepChoice } from './flags';

const UNTRAINED = 'untrained';
const STEP = /^(\d+|best|last)$/;
/** An evaluation holds all its episodes in memory. */
const MAX_SAMPLES = 256;

function checkFlags(flags: Flags): void {
  const { run, against } = flags;
  if (against === '') throw new InputError(`--against takes a step, ${UNTRAINED} or another run’s folder.`);
  const ofRun = (['step', 'against'] as const).find((name) => flags[name] !== undefined);
  if (ofRun && run === undefined) throw new InputError(`--${ofRun} needs a run. Add --run DIR.`);
  const local = (['step', 'model', 'against', 'samples'] as const).find((name) => flags[name] !== undefined);
  if (flags.endpoint && local)
    throw new InputError(`--endpoint evaluates endpoint.model, and would ignore --${local}. Leave that out.`);
  if (flags['against-step'] !== undefined && (against === undefined || against === UNTRAINED || STEP.test(against)))
    throw new InputError(
      '--against-step needs another run, as --against DIR. For a step of this run, write --against N.',
    );
}

function samplesIn({ samples = '1' }: Flags): number {
  if (/^\d+$/.test(samples) && Number(samples) >= 1 && Number(samples) <= MAX_SAMPLES) return Number(samples);
  throw new InputError(`--samples takes a whole number from 1 to ${MAX_SAMPLES}, not "${samples}".`);
}

/** Greedy samples would all be the same, so several are drawn at `temperature` unless `eval.temperature` has one. */
function forSamples(config: RunConfig, samples: number, temperature = config.rollout.temperature): RunConfig {
  return samples > 1 && config.eval.temperature === 0 ? { ...config, eval: { ...config.eval, temperature } } : config;
}

/** The checkpoint is read now, so that a missing one is refused before the other side is played. */
async function sideOf(flags: Flags, folder: string, choice: StepChoice, sameRun?: Side): Promise<Side> {
  const { store, config: stored } = await openRun(folder);
  const { step } = await chosenCheckpoint(store, choice);
  const config = sameRun?.config ?? (await configFrom(flags, stored));
  const dataset = sameRun?.dataset ?? (await datasetFor(config, store));
  return { name: `${folder} at step ${step}`, config, dataset, checkpoint: { store, step } };
}

async function baselineOf(flags: Flags, run: string, against: string, candidate: Side): Promise<Side> {
  if (against === UNTRAINED) return { ...candidate, name: 'the untrained model', checkpoint: undefined };
  if (STEP.test(against)) return sideOf(flags, run, stepChoice('against', against), candidate);
  const step = stepChoice('against-step', flags['against-step']);
  const isSameRun = (await realpath(run)) === (await realpath(against).catch(() => undefined));
  return isSameRun ? sideOf(flags, run, step, candidate) : sideOf(flags, against, step);
}

async function compare(
  { flags, output, platform }: Invocation,
  run: string,
  against: string,
  wanted: Split | 'all',
): Promise<void> {
  const samples = samplesIn(flags);
  const candidate = await sideOf(flags, run, stepChoice('step', flags.step));
  const baseline = await baselineOf(flags, run, against, candidate);
  if (baseline.name === candidate.name)
    throw new InputError(`Both sides are ${candidate.name}. Name another step with --step or --against.`);
  candidate.config = forSamples(candidate.config, samples);
  baseline.config = forSamples(baseline.config, samples, candidate.config.eval.temperature);
  const sides = { baseline, candidate };
  function emit(event: CompareEvent): void {
    if (event.event === 'comparison') output.print(event, comparisonLines(event, flags.episodes === true));
    else if (event.event === 'change') {
      if (flags.episodes) output.print(event, changeLines(event));
    } else if (event.event === 'eval' && event.side)
      output.print(
        event,
        `${event.side === 'baseline' ? 'Before' : 'After'} (${sides[event.side].name})\n${scoreLines(event)}`,
      );
    else output.show(event);
  }
  const { compareCheckpoints } = await import('../experiment/compare-checkpoints');
  await compareCheckpoints({ ...sides, samples, platform, signal: interruption(), emit }, wanted);
}

export const evaluate: Command = {
  usage:
    'eval [--run DIR [--step N|best] [--against N|untrained|DIR [--against-step N]]] [--samples N] [--endpoint] [--split S|all] [--episodes]',
  summary:
    'Evaluate a run’s last checkpoint, the untrained model, or with --endpoint the model at endpoint.url. The split is test unless named. --against compares two checkpoints task by task, and --samples reports pass@k.',
  flags: [...COMMON_FLAGS, 'run', 'step', 'against', 'against-step', 'samples', 'split', 'episodes', 'endpoint'],
  async run(invocation) {
    const { flags, output, platform } = invocation;
    checkFlags(flags);
    const wanted = flags.split === 'all' ? flags.split : splitNamed(flags.split ?? 'test');
    if (flags.run !== undefined && flags.against !== undefined)
      return compare(invocation, flags.run, flags.against, wanted);
    const [step, samples] = [stepChoice('step', flags.step), samplesIn(flags)];
    const run = flags.run === undefined ? undefined : await openRun(flags.run);
    const config = forSamples(await configFrom(flags, run?.config), samples);
    const dataset = await datasetFor(config, run?.store);
    const emit = (event: RunEvent): void =>
      event.event === 'eval' ? output.print(event, scoreLines(event)) : output.show(event);
    const job = { config, dataset, platform, signal: interruption(), emit };
    if (!flags.endpoint) {
      const { runEvaluation } = await import('../run/jobs');
      return runEvaluation(job, wanted, run && { store: run.store, step }, samples);
    }
    const { evaluateEndpoint } = await import('../run/endpoint-eval');
    for await (const event of evaluateEndpoint(job, wanted)) {
      if (event.event === 'cost') output.print(event, costLines(event));
      else output.show(event);
    }
  },
};
