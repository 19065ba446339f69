/** The browser's half. Each contender has a worker, and so a tfjs, of its own. */
import { type Remote, wrap } from 'comlink';
import type { Contender } from './contender';
import { DUELS, type DuelName, type Problem } from './plan';
import { interleave } from './timing';

/** GFLOP/s in each round. */
export interface Row {
  ours: number[];
  theirs: number[];
}

/** The operands lie in [−1, 1], so results are about 10 in size. */
const TOLERANCE = 1e-3;

/** tfjs-backend-wasm is built with a pool of eight. */
const THREADS = Math.min(navigator.hardwareConcurrency, 8);

let workers: Worker[] = [];
let contenders: Remote<Contender>[] = [];

/** Ends the duel before, and describes the two sides of this one. */
export async function open(duel: DuelName): Promise<string[]> {
  if (!crossOriginIsolated) throw new Error('The page is not cross-origin isolated, so it has no threads.');
  for (const worker of workers) worker.terminate();
  workers = [];
  contenders = [];
  const descriptions: string[] = [];
  for (const name of [DUELS[duel].ours, DUELS[duel].peer]) {
    const worker = new Worker(new URL('./contender.ts', import.meta.url), { type: 'module' });
    const broken = new Promise<never>((_, reject) => {
      worker.onerror = (event): void => reject(new Error(`${name} did not start: ${event.message}`));
    });
    const contender = wrap<Contender>(worker);
    workers.push(worker);
    contenders.push(contender);
    descriptions.push(await Promise.race([contender.open(name, THREADS), broken]));
  }
  return descriptions;
}

export async function measure(problem: Problem): Promise<Row> {
  const [ourResult, theirResult] = [await contenders[0].prepare(problem), await contenders[1].prepare(problem)];
  const wrong = ourResult.findIndex((value, i) => !(Math.abs(value - theirResult[i]) <= TOLERANCE));
  if (wrong >= 0) {
    throw new Error(`On ${JSON.stringify(problem)}, we get ${ourResult[wrong]} and the peer ${theirResult[wrong]}.`);
  }
  const times = await interleave(contenders.map((contender) => (repeats) => contender.time(repeats)));
  const [ours, theirs] = times.map((samples) =>
    samples.map((ms) => (2 * problem.m * problem.n * problem.k) / ms / 1e6),
  );
  return { ours, theirs };
}
