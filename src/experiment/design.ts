/** An experiment as its author wrote it: variants, seeds, and what to compare. */
import { z } from 'zod';
import { SPLITS, type Split } from '../core/environment';
import { InputError } from '../core/errors';
import { parseJsonFile } from '../core/json';
import { plainWords } from '../core/plain-words';
import { runConfigSchema } from '../settings/schema';
import type { Metric } from './curves';

const name = z.string().regex(/\S/, 'It cannot be blank');
const settings = z.record(z.string(), z.unknown(), 'Give an object of settings, such as {"steps": 10}');
const distinct = <Item extends z.ZodType>(item: Item): z.ZodArray<Item> =>
  z
    .array(item)
    .min(1, 'Give at least one')
    .refine((items) => new Set(items).size === items.length, 'Give each only once');

export const seedsSchema = distinct(runConfigSchema.shape.seed.unwrap());
export const thresholdSchema = z.number().gt(0).max(1);
export const comparisonSchema = z.strictObject({
  title: name,
  variants: distinct(name),
  metrics: distinct(
    z
      .string()
      .regex(
        new RegExp(`^(${SPLITS.join('|')}):\\S+$`),
        `Write a metric as SPLIT:NAME, such as test:success, with one of these splits: ${SPLITS.join(', ')}`,
      ),
  ).default(['dev:success', 'test:success']),
});

const designSchema = z.strictObject({
  title: name,
  preset: name.optional(),
  settings: settings.optional(),
  seeds: seedsSchema.default([1, 2, 3]),
  variants: z
    .record(z.string(), z.strictObject({ preset: name.optional(), settings: settings.optional() }))
    .refine((variants) => Object.keys(variants).length > 0, 'Give at least one')
    .refine((variants) => Object.keys(variants).every((key) => /\S/.test(key)), 'A name cannot be blank'),
  comparisons: z.array(comparisonSchema).min(1, 'Give at least one, or leave it out to compare all').optional(),
  threshold: thresholdSchema.default(0.7),
});

export type Comparison = z.output<typeof comparisonSchema>;
export type Design = Omit<z.output<typeof designSchema>, 'comparisons'> & { comparisons: Comparison[] };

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

/** Checks all but the runs' own settings. With no comparisons, there is one of every variant. */
export function parseDesign(text: string, file: string): Design {
  const parsed = designSchema.safeParse(parseJsonFile(text, file), { error: plainWords(designSchema) });
  if (!parsed.success)
    throw new InputError(parsed.error.issues.map((issue) => `${file}, at ${describeIssue(issue)}`).join('\n'));
  const { title, variants } = parsed.data;
  const { comparisons = [comparisonSchema.parse({ title, variants: Object.keys(variants) })] } = parsed.data;
  for (const [index, comparison] of comparisons.entries()) {
    const unknown = comparison.variants.find((each) => !Object.hasOwn(variants, each));
    if (unknown !== undefined)
      throw new InputError(`${file}, at comparisons[${index}].variants: ${noSuchVariant(unknown, parsed.data)}`);
  }
  return { ...parsed.data, comparisons };
}
