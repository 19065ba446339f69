/** From results to the rows and lines that are shown, the same in Markdown, in an SVG and on the page. */

import { totalCounts } from '../core/counts';
import { judge } from './claims';
import type { Point } from './curves';
import { acrossSeeds } from './curves';
import type { Claim, Grid } from './design';
import { type Estimate, meanWithInterval } from './intervals';
import { DEV_SUCCESS, type Measure, measuresOf, RANKING_MEASURES, type Reading } from './measures';
import { ranked, verdictOn } from './ranking';
import { finishedRuns, type Results, type RunResult } from './results';

export interface ComparisonReport {
  title: string;
  /** For a grid: which combination was chosen. */
  note?: string;
  /** The first two are the measure and the variant. */
  columns: string[];
  /** A row is a variant's name and its cells. */
  measures: { name: string; rows: string[][] }[];
  /** Dev success by step. */
  lines: { name: string; points: Point[] }[];
  lastStep: number;
}

export interface Report {
  title: string;
  progress: string;
  failures: string[];
  /** A row for each claim, under `CLAIM_COLUMNS`. */
  claims: string[][];
  comparisons: ComparisonReport[];
}

const MISSING = '–';
const present = <T>(items: readonly (T | undefined)[]): T[] => items.filter((item) => item !== undefined);

/** Three decimals for shares, fewer for counts, and more for what would otherwise round to nothing. */
function digitsFor(values: readonly number[]): number {
  const largest = values.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
  if (largest > 0 && largest < 0.01) return Math.min(12, 2 - Math.floor(Math.log10(largest)));
  return largest >= 1000 ? 0 : largest >= 10 ? 1 : 3;
}

function written(value: number, digits: number, signed = false): string {
  const size = Math.abs(value).toLocaleString('en', { minimumFractionDigits: digits, maximumFractionDigits: digits });
  if (!/[1-9]/.test(size)) return size;
  return (value < 0 ? '−' : signed ? '+' : '') + size;
}

/** `expected` seeds could have had a value; it says so if fewer do. */
function summary(each: readonly Estimate[], expected: number, digits: number, signed = false): string {
  const estimate = each.length === 1 ? each[0] : meanWithInterval(each.map(({ value }) => value));
  if (!estimate) return MISSING;
  const range = estimate.range ? ` [${estimate.range.map((end) => written(end, digits, signed)).join(', ')}]` : '';
  const count = each.length < expected ? ` (${each.length} of ${expected} seeds)` : '';
  return written(estimate.value, digits, signed) + range + count;
}

/** Over all seeds: those counted, and in brackets those left out. */
function episodesBehind(readings: readonly Reading[]): string | undefined {
  const all = present(readings.map(({ counts }) => counts));
  const { counted, leftOut } = totalCounts(all);
  return all.length > 0 ? `${written(counted, 0)} (${written(leftOut, 0)})` : undefined;
}

function rowsOf(results: Results, variants: readonly string[], measure: Measure): string[][] {
  const { seeds } = results;
  const bySeed = variants.map((variant) => {
    const runs = finishedRuns(results, variant);
    return seeds.map((seed) => runs.find((run) => run.seed === seed));
  });
  const ends = bySeed.map((runs) => runs.map((run) => run && measure.end(run)));
  const digits = measure.digits ?? digitsFor(present(ends.flat()).map(({ value }) => value));
  const isNever = (run?: RunResult): boolean => run !== undefined && measure.never?.(run) === true;
  return variants.map((variant, index) => {
    const [runs, own] = [bySeed[index], ends[index]];
    const starts = present(present(runs).map((run) => measure.start?.(run)));
    const never = runs.filter(isNever).length;
    const reached = summary(present(own), seeds.length - never, digits);
    const missed = `${never} of ${present(runs).length} never did`;
    const differences = own.map((end, seed) => {
      const first = ends[0][seed];
      return end && first && { value: end.value - first.value };
    });
    return [
      variant,
      measure.start ? summary(starts, seeds.length, digits) : '',
      never === 0 ? reached : reached === MISSING ? missed : `${reached}; ${missed}`,
      own.map((end, seed) => (end ? written(end.value, digits) : isNever(runs[seed]) ? 'never' : MISSING)).join(' / '),
      index === 0 ? '' : summary(present(differences), seeds.length, digits, true),
      present([starts, present(own)].map(episodesBehind)).join(' → '),
    ];
  });
}

function compare(
  results: Results,
  title: string,
  variants: readonly string[],
  measures: readonly Measure[],
): ComparisonReport {
  const lines = variants.map((name) => ({ name, points: acrossSeeds(finishedRuns(results, name), DEV_SUCCESS) }));
  const seeds = `${results.seeds.length === 1 ? 'Seed' : 'Seeds'} ${results.seeds.join(' / ')}`;
  return {
    title,
    columns: ['Measure', 'Variant', 'Step 0', 'End', seeds, `Difference from ${variants[0]}`, 'Episodes (left out)'],
    measures: measures.map((measure) => ({
      name: measure.name,
      rows: rowsOf(results, variants, measure),
    })),
    lines,
    lastStep: lines.flatMap(({ points }) => points).reduce((last, { step }) => Math.max(last, step), 1),
  };
}

/** A comparison of the grid's combinations on `dev`, with the best as its baseline. Those without a rank come last. */
function ranking(results: Results, grid: Grid): ComparisonReport {
  const order = ranked(results, grid).map(({ name }) => name);
  const names = [...new Set([...order, ...grid.combinations.map(({ name }) => name)])];
  const report = compare({ ...results, seeds: grid.seeds }, `Ranking on dev: ${grid.variant}`, names, RANKING_MEASURES);
  const labels = names.map((name, index) => (index < order.length ? `${index + 1}. ${name}` : name));
  return {
    ...report,
    note: verdictOn(results, grid),
    columns: report.columns.map((column) => column.replace(/^Difference from .*/s, 'Difference from the first')),
    measures: report.measures.map(({ name, rows }) => ({
      name,
      rows: rows.map((row, index) => row.with(0, labels[index])),
    })),
    lines: report.lines.map((line, index) => ({ ...line, name: labels[index] })),
  };
}

function claimRow(results: Results, claim: Claim): string[] {
  const { title, higher, lower, metric, gain, margin } = claim;
  const { verdict, differences } = judge(results, claim);
  const each = differences.map((value) => ({ value }));
  return [
    title,
    verdict,
    summary(each, results.seeds.length, digitsFor(differences), true),
    `${gain ? 'The gain in ' : ''}${metric} of ${higher}, minus that of ${lower}, is above ${margin}`,
  ];
}

export function reportOf(results: Results): Report {
  const { title, runs, comparisons, claims = [], grids = [], threshold } = results;
  const finished = runs.filter(({ status }) => status === 'finished').length;
  return {
    title,
    progress: `Finished runs: ${finished} of ${runs.length}.${finished < runs.length ? ' The others are left out.' : ''}`,
    failures: runs
      .filter(({ status }) => status === 'failed')
      .map(({ variant, seed, error = '' }) => `${variant}, seed ${seed}. ${error.split('\n')[0]}`),
    claims: claims.map((claim) => claimRow(results, claim)),
    comparisons: [
      ...grids.map((grid) => ranking(results, grid)),
      ...comparisons.map(({ title, variants, metrics }) =>
        compare(results, title, variants, measuresOf(metrics, threshold)),
      ),
    ],
  };
}
