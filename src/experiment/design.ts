/** An experiment as its author wrote it: variants, seeds, and what to compare. */
import { z } from 'zod';
import { SPLITS, type Split } from '../core/environment';
import { InputError } from '../core/errors';
import { parseJsonFile } from '../core/json';
import { plainWords } from '../core/plain-words';
import { runConfigSchema } from '../settings/schema';
import type { Metric } from './curves';
import { axesOf, axesOfVariant, type Combination, combinationsOf } from './grid';

const name = z.string().regex(/\S/, 'It cannot be blank');
const settings = z.record(z.string(), z.unknown(), 'Give an object of settings, such as {"steps": 10}');
const grid = z
  .record(z.string(), z.unknown(), 'Give lists of values by setting, such as {"groupSize": [4, 8]}')
  .refine((lists) => Object.keys(lists).length > 0, 'Give at least one list, or leave it out');
const distinct = <Item extends z.ZodType>(item: Item): z.ZodArray<Item> =>
  z
    .array(item)
    .min(1, 'Give at least one')
    .refine((items) => new Set(items).size === items.length, 'Give each only once');

export const seedsSchema = distinct(runConfigSchema.shape.seed.unwrap());
export const thresholdSchema = z.number().gt(0).max(1);
const metric = z
  .string()
  .regex(
    new RegExp(`^(${SPLITS.join('|')}):\\S+$`),
    `Write a metric as SPLIT:NAME, such as test:success, with one of these splits: ${SPLITS.join(', ')}`,
  );
export const comparisonSchema = z.strictObject({
  title: name,
  variants: distinct(name),
  metrics: distinct(metric).default(['dev:success', 'test:success']),
});
/** That the variant `higher` exceeds the variant `lower` by more than `margin`. */
export const claimSchema = z
  .strictObject({
    title: name,
    higher: name,
    lower: name,
    metric: metric.default('test:success'),
    /** Compare the changes since step 0, in place of the ends. */
    gain: z.boolean().default(false),
    margin: z.number().default(0),
  })
  .refine(({ higher, lower }) => higher !== lower, 'Name two different variants as higher and lower');

const designSchema = z.strictObject({
  title: name,
  preset: name.optional(),
  settings: settings.optional(),
  seeds: seedsSchema.default([1, 2, 3]),
  grid: grid.optional(),
  gridSeeds: seedsSchema.optional(),
  variants: z
    .record(
      z.string(),
      z.strictObject({ preset: name.optional(), settings: settings.optional(), grid: grid.optional() }),
    )
    .refine((variants) => Object.keys(variants).length > 0, 'Give at least one')
    .refine((variants) => Object.keys(variants).every((key) => /\S/.test(key)), 'A name cannot be blank')
    .optional(),
  comparisons: z.array(comparisonSchema).min(1, 'Give at least one, or leave it out to compare all').optional(),
  claims: z.array(claimSchema).min(1, 'Give at least one, or leave it out').optional(),
  threshold: thresholdSchema.default(0.7),
});

export type Comparison = z.output<typeof comparisonSchema>;
export type Claim = z.output<typeof claimSchema>;
type Written = z.output<typeof designSchema>;

export interface Grid {
  variant: string;
  /** Every combination runs on these. Only the best runs on the experiment's other seeds. */
  seeds: number[];
  combinations: Combination[];
}

export type Design = Omit<Written, 'grid' | 'gridSeeds'> &
  Required<Pick<Written, 'variants' | 'comparisons'>> & { grids: Grid[] };

/** Of a file that has a grid and names no variants. */
const ONLY_VARIANT = { grid: {} };

export function metricNamed(text: string): Metric {
  const colon = text.indexOf(':');
  return { split: text.slice(0, colon) as Split, name: text.slice(colon + 1) };
}

export function noSuchVariant(wanted: string, { variants }: Pick<Design, 'variants'>): string {
  return `There is no variant ${JSON.stringify(wanted)}. Choose from: ${Object.keys(variants).join(', ')}.`;
}

export function describeIssue({ path, message }: z.core.$ZodIssue): string {
  return `${z.core.toDotPath(path) || 'the top level'}: ${message}.`;
}

function gridsOf(written: Written, file: string): Grid[] {
  const { variants, seeds, gridSeeds } = written;
  const shared = axesOf(written.grid, `${file}, at grid`);
  const grids = Object.entries<NonNullable<typeof variants>[string]>(variants ?? ONLY_VARIANT).flatMap(
    ([variant, { grid, settings = {} }]) => {
      const place = variants ? `${file}, at ${z.core.toDotPath(['variants', variant])}` : file;
      const axes = axesOfVariant(shared, axesOf(grid, `${place}.grid`), settings, place);
      if (axes.size === 0) return [];
      return { variant, seeds: gridSeeds ?? seeds, combinations: combinationsOf(axes, variants && variant) };
    },
  );
  if (grids.length === 0 && (written.grid || gridSeeds))
    throw new InputError(
      `${file}, at ${written.grid ? 'grid: Every variant sets these values itself' : 'gridSeeds: There is no grid'}, so it would be ignored. Leave it out.`,
    );
  const names = [
    ...Object.keys(variants ?? {}),
    ...grids.flatMap(({ combinations }) => combinations.map(({ name }) => name)),
  ];
  const twice = names.find((each, index) => names.indexOf(each) < index);
  if (twice === undefined) return grids;
  throw new InputError(`${file}: two variants or combinations would be called ${JSON.stringify(twice)}. Remove one.`);
}

/** Checks all but the runs' own settings. With no comparisons, there is one of every variant. */
export function parseDesign(text: string, file: string): Design {
  const parsed = designSchema.safeParse(parseJsonFile(text, file), { error: plainWords(designSchema) });
  if (!parsed.success)
    throw new InputError(parsed.error.issues.map((issue) => `${file}, at ${describeIssue(issue)}`).join('\n'));
  if (!parsed.data.variants && !parsed.data.grid)
    throw new InputError(`${file}, at variants: It is missing. Give the variants to compare, or a grid.`);
  const { title, variants = ONLY_VARIANT, claims = [] } = parsed.data;
  const { comparisons = [comparisonSchema.parse({ title, variants: Object.keys(variants) })] } = parsed.data;
  const mentions: [place: string, names: string[]][] = [
    ...comparisons.map((each, index): [string, string[]] => [`comparisons[${index}].variants`, each.variants]),
    ...claims.map(({ higher, lower }, index): [string, string[]] => [`claims[${index}]`, [higher, lower]]),
  ];
  for (const [place, names] of mentions) {
    const unknown = names.find((each) => !Object.hasOwn(variants, each));
    if (unknown !== undefined) throw new InputError(`${file}, at ${place}: ${noSuchVariant(unknown, { variants })}`);
  }
  return { ...parsed.data, variants, comparisons, grids: gridsOf(parsed.data, file) };
}
