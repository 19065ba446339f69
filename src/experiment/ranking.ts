/** Which combination of a grid is best. Only `dev` is read here, so `test` can never choose. */
import { mean } from '../rl/statistics';
import type { Grid } from './design';
import type { Combination } from './grid';
import { RANKING_MEASURES } from './measures';
import { finishedRuns, type Results } from './results';

type Runs = Pick<Results, 'runs'>;

/**
 * Best first, by mean success at the end. A tie goes to the higher curve, and then to the earlier in the grid. One that
 * lacks a seed is not ranked, since its other seeds may be the lucky ones.
 */
export function ranked(results: Runs, grid: Grid): Combination[] {
  return standings(results, grid).map(({ combination }) => combination);
}

function standings(results: Runs, { seeds, combinations }: Grid): { combination: Combination; scores: number[] }[] {
  const scored = combinations.flatMap((combination) => {
    const runs = finishedRuns({ ...results, seeds }, combination.name);
    const readings = RANKING_MEASURES.map((measure) => runs.flatMap((run) => measure.end(run)?.value ?? []));
    // Rounding keeps the order of a sum from breaking a tie.
    const scores = readings.map((values) => Math.round(1e9 * mean(values)));
    return readings[0].length === seeds.length ? { combination, scores } : [];
  });
  return scored.sort((a, b) => b.scores[0] - a.scores[0] || b.scores[1] - a.scores[1]);
}

/** There is none until each run of the grid has finished or failed. */
export function bestOf(results: Runs, grid: Grid): Combination | undefined {
  const names = new Set(grid.combinations.map(({ name }) => name));
  const own = results.runs.filter(({ variant, seed }) => names.has(variant) && grid.seeds.includes(seed));
  return own.some(({ status }) => status === 'unfinished') ? undefined : ranked(results, grid)[0];
}

/** For people. A best value at the end of its list may only be the closest to a better one. */
export function verdictOn(results: Runs, grid: Grid): string {
  const best = bestOf(results, grid);
  if (!best)
    return 'None is chosen yet. Every run of the grid must end, and some combination needs a dev score on each seed.';
  const [first, second] = standings(results, grid);
  if (second?.scores.every((score, index) => score === first.scores[index]))
    return `The first on dev is ${best.name}, only because it comes before ${second.combination.name}, which scored the same.`;
  const edges = Object.entries(best.values).flatMap(([path, value]) => {
    const tried = grid.combinations.map(({ values }) => values[path]);
    if (!tried.every((each) => typeof each === 'number')) return [];
    const [lowest, highest] = [value === Math.min(...tried), value === Math.max(...tried)];
    if (lowest === highest) return [];
    return `Its ${path} is the ${lowest ? 'lowest' : 'highest'} that was tried, so a better one may lie beyond the grid.`;
  });
  return [`The best on dev is ${best.name}.`, ...edges].join(' ');
}
