import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { countsOf, countsText } from '../core/counts';
import { InputError, isInputError } from '../core/errors';
import { judge } from '../experiment/claims';
import { parseDesign } from '../experiment/design';
import type { ExperimentEvent } from '../experiment/node/experiment';
import { bestOf, verdictOn } from '../experiment/ranking';
import { readUserText } from '../platform/node/files';
import { parseAssignment } from '../settings/resolve';
import { type Command, interruption } from './command';
import { type Flags, wholeNumber } from './flags';
import { presetForFile } from './own-preset';

const USAGE = 'experiment FILE --out DIR [--jobs N]';

function overridesFrom({ backend, workers, set = [] }: Flags): object[] {
  return [
    { backend, workers: workers === undefined ? undefined : wholeNumber('workers', workers) },
    ...set.map(parseAssignment),
  ];
}

/** Runs interleave, so people are shown only what says how each is doing. */
function describe(event: ExperimentEvent): string | undefined {
  const run = `${event.variant}, seed ${event.seed}`;
  switch (event.event) {
    case 'run':
      if (event.status === 'skipped') return `${run}: already finished`;
      return `${run}: ${event.status}${event.error ? `. ${event.error}` : ''}`;
    case 'eval':
      return `${run}: ${event.split} success ${event.success.toFixed(3)} at step ${event.step}, on ${countsText(countsOf(event), 'task')}`;
    case 'warning':
      return `${run}: Warning: ${event.message}`;
    default:
      return undefined;
  }
}

export const experiment: Command = {
  usage: USAGE,
  summary: 'Train the variants or the grid in FILE on its seeds, and write tables and charts. Run it again to go on.',
  // It always resumes. The flag is taken because the message after an interruption suggests it.
  flags: ['out', 'jobs', 'set', 'backend', 'workers', 'json', 'resume', 'trust'],
  takesFiles: true,
  async run({ flags, files, output, platform }) {
    const { out, trust } = flags;
    if (files.length !== 1) throw new InputError(`Name one experiment file. Usage: rehearse ${USAGE}`);
    if (!out) throw new InputError('Name a folder for the experiment with --out DIR.');
    if (!/^0*[1-9]\d*$/.test(flags.jobs ?? '1'))
      throw new InputError(`--jobs takes a whole number from 1, not "${flags.jobs}".`);
    const [file] = files;
    const design = parseDesign(await readUserText(file), file);
    // These load tfjs with the methods, which takes a while.
    const { planRuns } = await import('../experiment/node/experiment-plan');
    const { RESULTS_JSON, RESULTS_MARKDOWN } = await import('../experiment/node/experiment-folder');
    const { runExperiment } = await import('../experiment/node/experiment');
    // Most variants would repeat the same note.
    const notes = new Set<string>();
    const tell = (note: string): void => void notes.add(note);
    const runs = await planRuns(design, {
      file,
      out,
      overrides: overridesFrom(flags),
      trust,
      presetForFile: (env, given) => presetForFile(env, given, { forTraining: true, trust }, tell),
      tell,
    });
    for (const note of notes) console.error(note);
    const { results: measured, failures } = await runExperiment({
      design,
      runs,
      out,
      jobs: Number(flags.jobs ?? 1),
      cores: platform.cores,
      trust,
      program: fileURLToPath(new URL('cli.js', import.meta.url)),
      signal: interruption(),
      emit: (event) => output.print(event, describe(event)),
    });
    for (const grid of design.grids) {
      const best = bestOf(measured, grid);
      if (best) output.print({ event: 'best', variant: grid.variant, ...best }, verdictOn(measured, grid));
    }
    for (const claim of measured.claims ?? []) {
      const judgement = judge(measured, claim);
      output.print({ event: 'claim', ...claim, ...judgement }, `${claim.title}: ${judgement.verdict}.`);
    }
    const [results, table] = [join(out, RESULTS_JSON), join(out, RESULTS_MARKDOWN)];
    output.print(
      { event: 'results', runs: measured.runs.length, failed: failures.length, results, table },
      `The tables and charts are in ${table}. The page opens ${results}.`,
    );
    if (failures.length === 0) return;
    const message = `${failures.length} of ${measured.runs.length} runs failed; ${table} says why. Run the command again to retry them.`;
    throw failures.every(isInputError) ? new InputError(message) : new Error(message);
  },
};
