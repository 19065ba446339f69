/** Measures one row: our side and the peer's, on the same work and in turn. */
import type { Case, Row, Work } from './rows';
import { interleave, type Summary, summarise, type Timer } from './timing';

export interface Prepared {
  /** What one repeat does, in the row's unit times seconds. */
  amount: number;
  /** What it computed, where the other side must compute the same. */
  result?: Float32Array;
}

/** One side, in a worker or a process of its own. */
export interface Contender {
  description: string;
  prepare(work: Work): Promise<Prepared>;
  time(repeats: number): Promise<number>;
  close(): void | Promise<void>;
}

export interface Measured {
  name: string;
  aside?: boolean;
  ours: Summary;
  theirs: Summary;
  speedup: number;
  oursInF32?: Summary;
}

export interface Duel {
  row: Row;
  /** Our description and the peer's. */
  sides: string[];
  cases: Measured[];
}

/** A product's operands lie in [−1, 1], so its results are about 10 in size. */
const TOLERANCE = 1e-3;

function checkSame({ name, tolerance = TOLERANCE }: Case, ours: Float32Array, theirs: Float32Array): void {
  const wrong = ours.findIndex((value, i) => !(Math.abs(value - theirs[i]) <= tolerance));
  if (wrong >= 0) throw new Error(`On ${name}, we get ${ours[wrong]} and the peer ${theirs[wrong]}.`);
}

const ratesOf = ({ amount }: Prepared, times: number[]): Summary => summarise(times.map((ms) => (1000 * amount) / ms));

async function measure(each: Case, sides: Contender[], rounds: number, long?: boolean): Promise<Measured> {
  const { name, aside, work, theirs: theirWork = work, inF32 } = each;
  const prepared = [await sides[0].prepare(work), await sides[1].prepare(theirWork)];
  if (prepared[0].result && prepared[1].result) checkSame(each, prepared[0].result, prepared[1].result);
  const timers = sides.map(
    (side): Timer =>
      (repeats) =>
        side.time(repeats),
  );
  const [ours, theirs] = (await interleave(timers, rounds, long)).map((times, i) => ratesOf(prepared[i], times));
  const measured = { name, aside, ours, theirs, speedup: ours.median / theirs.median };
  if (!inF32) return measured;
  const again = await sides[0].prepare(inF32);
  const [times] = await interleave([timers[0]], long ? 1 : rounds, long);
  return { ...measured, oursInF32: ratesOf(again, times) };
}

function roundsFor({ long, rounds }: Row, { aside }: Case): number {
  if (rounds) return rounds;
  if (!long) return 5;
  return aside ? 1 : 3;
}

/** Yields what is known so far, after each case. */
export async function* duel(
  row: Row,
  open: (name: string) => Promise<Contender>,
  rounds?: number,
): AsyncGenerator<Duel> {
  const contenders: Contender[] = [];
  try {
    for (const name of [row.ours, row.peer]) contenders.push(await open(name));
    const cases: Measured[] = [];
    for (const each of row.cases) {
      cases.push(await measure(each, contenders, rounds ?? roundsFor(row, each), row.long));
      yield { row, sides: contenders.map(({ description }) => description), cases: [...cases] };
    }
  } finally {
    for (const contender of contenders) await contender.close();
  }
}

export const hasVerdict = ({ row, cases }: Duel): boolean =>
  cases.length === row.cases.length && cases.some(({ aside }) => !aside);

/** The geometric means, of the cases that count. */
export function overall({ cases }: Duel): { ours: number; theirs: number; speedup: number } {
  const counted = cases.filter(({ aside }) => !aside);
  const mean = (side: 'ours' | 'theirs'): number =>
    Math.exp(counted.reduce((sum, each) => sum + Math.log(each[side].median), 0) / counted.length);
  return { ours: mean('ours'), theirs: mean('theirs'), speedup: mean('ours') / mean('theirs') };
}
