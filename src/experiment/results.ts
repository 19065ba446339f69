/** `results.json`: what every run of an experiment measured. Tables and charts are derived from this alone. */
import { z } from 'zod';
import { InputError } from '../core/errors';
import type { EvalEvent, RunEvent, StepEvent } from '../core/events';
import { isJsonObject, parseJsonFile } from '../core/json';
import { checkEvent } from '../store/event-schema';
import { claimSchema, comparisonSchema, describeIssue, seedsSchema, thresholdSchema } from './design';

export const RESULTS_FORMAT = 'rehearse-experiment';
export const RESULTS_VERSION = 1;

/** `checkEvent` looks at the rest of each. */
const eventsOf = <Event extends RunEvent>(event: Event['event']): z.ZodType<Event[]> =>
  z.array(z.looseObject({ event: z.literal(event) })) as z.ZodType as z.ZodType<Event[]>;

const runSchema = z.object({
  variant: z.string(),
  seed: z.number(),
  /** Relative to `results.json`. */
  folder: z.string(),
  status: z.enum(['finished', 'unfinished', 'failed']),
  /** Why it failed. */
  error: z.string().optional(),
  /** Only shown, so those of another release are read too. */
  settings: z.looseObject({}),
  steps: eventsOf<StepEvent>('step'),
  evals: eventsOf<EvalEvent>('eval'),
});

const gridSchema = z.object({
  variant: z.string(),
  seeds: seedsSchema,
  combinations: z.array(z.object({ name: z.string(), values: z.record(z.string(), z.json()) })),
});

const resultsSchema = z.object({
  format: z.literal(RESULTS_FORMAT),
  version: z.literal(RESULTS_VERSION),
  title: z.string(),
  seeds: seedsSchema,
  threshold: thresholdSchema,
  /** A variant with a grid appears in them, and in `claims`, as its best combination, once there is one. */
  comparisons: z.array(comparisonSchema.required()),
  claims: z.array(claimSchema).optional(),
  grids: z.array(gridSchema).optional(),
  runs: z.array(runSchema),
});

export type RunResult = z.output<typeof runSchema>;
export type Results = z.output<typeof resultsSchema>;

export function parseResults(text: string, file: string): Results {
  const stored = parseJsonFile(text, file);
  if (!isJsonObject(stored) || stored.format !== RESULTS_FORMAT) {
    throw new InputError(
      `${file} does not hold an experiment's results. They are in the results.json that "rehearse experiment" writes.`,
    );
  }
  if (typeof stored.version === 'number' && stored.version > RESULTS_VERSION) {
    throw new InputError(
      `${file} was written by a newer Rehearse: it is version ${stored.version}, and this one reads version ${RESULTS_VERSION}. Update Rehearse to open it.`,
    );
  }
  const parsed = resultsSchema.safeParse(stored);
  if (!parsed.success) throw new InputError(`${file} is damaged, at ${describeIssue(parsed.error.issues[0])}`);
  const results = parsed.data;
  for (const [index, { steps, evals }] of results.runs.entries())
    for (const event of [...steps, ...evals]) checkEvent(event, `Run ${index + 1} in ${file}`);
  return results;
}

/** Only these count in a table or a chart: an unfinished run has no end to compare. */
export function finishedRuns({ runs, seeds }: Pick<Results, 'runs' | 'seeds'>, variant: string): RunResult[] {
  return runs.filter((run) => run.variant === variant && run.status === 'finished' && seeds.includes(run.seed));
}
