import { stat } from 'node:fs/promises';
import { InputError } from '../core/errors';
import { roughTime } from '../core/rough-time';
import { type ListedRun, runsIn, type Score, type Scores } from '../watch/list';
import type { Command } from './command';
import { inline } from './printable';

const NONE = '-';

function scoreText(score: Score | undefined): string {
  return score ? `${score.success?.toFixed(3) ?? NONE}${score.faults > 0 ? ` (${score.faults} left out)` : ''}` : NONE;
}

function changeText({ first, last }: Scores = {}, step?: number): string {
  const latest = last ?? first;
  if (!latest) return NONE;
  return `${scoreText(first)} → ${scoreText(last)}${last && last.step !== step ? ` at ${last.step}` : ''} on ${latest.tasks}`;
}

/** The folder comes last, because only the terminal knows how wide a name is. */
const COLUMNS: Record<string, (run: ListedRun) => string> = {
  state: ({ state }) => state,
  step: ({ step, steps }) => (steps === undefined ? NONE : `${step ?? NONE}/${steps}`),
  left: ({ secondsLeft }) => (secondsLeft === undefined ? NONE : roughTime(secondsLeft)),
  dev: ({ dev, step }) => changeText(dev, step),
  'best on dev': ({ dev }) => (dev?.best ? `${scoreText(dev.best)} at ${dev.best.step}` : NONE),
  test: ({ test, step }) => changeText(test, step),
  folder: ({ folder }) => inline(folder),
};

function tableOf(runs: readonly ListedRun[]): string[] {
  const rows = [Object.keys(COLUMNS), ...runs.map((run) => Object.values(COLUMNS).map((cell) => cell(run)))];
  const widths = rows[0].slice(0, -1).map((_, column) => Math.max(...rows.map((row) => row[column].length)));
  return rows.map((row) => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join('  '));
}

export const runs: Command = {
  usage: 'runs DIR…',
  summary: 'List the runs in DIR and its subfolders, with their state and held-out scores.',
  flags: ['json'],
  takesFiles: true,
  async run({ flags, files, output }) {
    if (files.length === 0) throw new InputError('Name the folder to look in, as in: rehearse runs runs');
    for (const folder of files) {
      const stats = await stat(folder).catch(() => undefined);
      if (!stats?.isDirectory())
        throw new InputError(`There is no folder ${inline(folder)}. Name one that holds runs.`);
    }
    const found: ListedRun[] = [];
    const seen = new Set<string>();
    for (const folder of files) {
      for await (const run of runsIn(folder, seen)) {
        found.push(run);
        output.print({ event: 'run', ...run });
      }
    }
    if (flags.json) return;
    const errors = found.flatMap(({ error }) => (error === undefined ? [] : `\n${inline(error)}`));
    const lines = found.length > 0 ? [...tableOf(found), ...errors] : [`No run is in ${inline(files.join(' or '))}.`];
    console.log(lines.join('\n'));
  },
};
