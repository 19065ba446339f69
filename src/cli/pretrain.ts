import { InputError } from '../core/errors';
import type { PretrainEvent } from '../core/events';
import { DEFAULT_PRESET } from '../settings/presets';
import { type Command, interruption } from './command';
import { configFrom, wholeNumber } from './flags';

const isAboutEngine = (assignment: string): boolean => assignment.trimStart().startsWith('engine.');

function recipeChange(assignment: string): [string, unknown] {
  const [, name, text] = /^\s*([^=\s]+)\s*=\s*(.+)$/s.exec(assignment) ?? [];
  if (name === undefined) throw new InputError(`"${assignment}" is not a change to the recipe. Write it as layers=2.`);
  return [name, Number.isNaN(Number(text)) ? text : Number(text)];
}

function progressLine({ step, updates, tokens, loss }: PretrainEvent): string {
  return `Update ${step} of ${updates}: ${tokens.toLocaleString('en')} tokens, loss ${loss.toFixed(4)}`;
}

export const pretrain: Command = {
  usage:
    'pretrain --out DIR [--preset assistant|search|household] [--seed N] [--set NAME=VALUE] [--steps N] [--resume]',
  summary: 'Make a preset’s small model from a seed. --set changes the recipe, or the engine.* settings.',
  flags: ['preset', 'set', 'seed', 'backend', 'json', 'out', 'steps', 'resume'],
  async run({ flags, output, platform }) {
    const { out, set = [], preset = DEFAULT_PRESET } = flags;
    if (!out) throw new InputError('Name a folder for the model with --out DIR.');
    const changes = Object.fromEntries(set.filter((each) => !isAboutEngine(each)).map(recipeChange));
    if (flags.seed !== undefined) changes.seed = wholeNumber('seed', flags.seed);
    const stopAfter = flags.steps === undefined ? undefined : wholeNumber('steps', flags.steps);
    if (stopAfter === 0) throw new InputError('--steps takes the update to stop after, from 1.');
    const machine = await configFrom({ backend: flags.backend, set: set.filter(isAboutEngine) });
    const report = (event: PretrainEvent): void => output.print(event, progressLine(event));
    const { pretrainInto } = await import('../pretrain/pretraining'); // tfjs takes a while to load
    const resume = flags.resume === true;
    await pretrainInto({ preset, changes, machine, out, resume, stopAfter, signal: interruption(), report }, platform);
    output.print({ event: 'done', out }, `The model is in ${out}.`);
  },
};
