/** Runs' metrics for a spreadsheet: a row for each step and each evaluation. */
import Papa from 'papaparse';
import type { EvalEvent, StepEvent } from '../core/events';

export interface Measured {
  name: string;
  seed: number;
  /** As text, by their paths. */
  settings?: Record<string, string>;
  steps: readonly StepEvent[];
  evals: readonly EvalEvent[];
}

/** What a spreadsheet would run. Such text gets an apostrophe before it; numbers are left alone. */
const FORMULA = /^[\t\r\n]|^\s*[=+\-@＝＋－＠]/;

/** The settings that tell these runs apart, beside the seed. */
function differing(runs: readonly Measured[]): string[] {
  const paths = new Set(runs.flatMap(({ settings = {} }) => Object.keys(settings)));
  return [...paths].filter((path) => path !== 'seed' && new Set(runs.map((run) => run.settings?.[path])).size > 1);
}

/** A number is written as one, so that a negative value gets no apostrophe. */
const cellOf = (text = ''): string | number => (String(Number(text)) === text ? Number(text) : text);

export function metricsCsv(runs: readonly Measured[]): string {
  const paths = differing(runs);
  const rows = runs.flatMap(({ name, seed, settings, steps, evals }) =>
    [...steps, ...evals]
      .sort((a, b) => a.step - b.step)
      .map((event) => {
        const own =
          event.event === 'step'
            ? { split: 'train', seconds: event.seconds }
            : {
                split: event.split,
                tasks: event.tasks,
                success: event.success,
                success_low: event.interval[0],
                success_high: event.interval[1],
              };
        return new Map<string, unknown>([
          ...Object.entries({ ...event.metrics, run: name, seed, event: event.event, step: event.step, ...own }),
          ...paths.map((path) => [`settings/${path}`, cellOf(settings?.[path])] as const),
        ]);
      }),
  );
  const first = ['run', 'seed', 'event', 'step', 'split'];
  const others = new Set(rows.flatMap((row) => [...row.keys()]).filter((key) => !first.includes(key)));
  const fields = [...first, ...[...others].sort()];
  const table = [fields, ...rows.map((row) => fields.map((field) => row.get(field)))];
  // Text is always quoted, or a spreadsheet that splits at semicolons could find a formula inside a name.
  const csv = Papa.unparse(table, { escapeFormulae: FORMULA, quotes: (cell) => typeof cell === 'string' });
  return `\uFEFF${csv}\r\n`;
}
