/** `npm run bench [-- --json]`: runs each benchmark beside its peer, in Chromium. See docs/performance.md. */
import { parseArgs } from 'node:util';
import { messageOf } from '../src/core/errors';
import { openBrowser } from '../test/support/browser';
import type { Row } from './page';
import { DUELS, type DuelName, PROBLEMS } from './plan';
import { type Summary, summarise } from './timing';

const PAGE = 'bench/page.ts';

function wantsJson(): boolean {
  try {
    return parseArgs({ options: { json: { type: 'boolean', default: false } } }).values.json;
  } catch (error) {
    console.error(`${messageOf(error)}. The only option is --json.`);
    process.exit(2);
  }
}

function rate({ median, low, high }: Summary): string {
  return `${median.toPrecision(3)} (${low.toPrecision(3)}–${high.toPrecision(3)})`;
}

function tableLine(cells: readonly string[]): string {
  const widths = [30, 22, 22, 9, 0];
  return cells.map((cell, column) => cell.padEnd(widths[column])).join(' ');
}

function report(duel: DuelName, problem: string, row: Row, json: boolean): string {
  const { peer, target } = DUELS[duel];
  const [ours, theirs] = [summarise(row.ours), summarise(row.theirs)];
  const speedup = ours.median / theirs.median;
  if (json) {
    const name = `${duel} ${problem}`;
    return JSON.stringify({ event: 'bench', name, peer, ours: ours.median, theirs: theirs.median, speedup });
  }
  const verdict = `${target}× ${speedup >= target ? 'met' : 'missed'}`;
  return tableLine([problem, rate(ours), rate(theirs), `${speedup.toFixed(2)}×`, verdict]);
}

const json = wantsJson();
const browser = await openBrowser({ webgpu: true });
try {
  for (const duel of Object.keys(DUELS) as DuelName[]) {
    const [ours, theirs] = await browser.call<string[]>(PAGE, 'open', duel);
    if (!json) {
      console.log(`\n${duel}, in GFLOP/s: median (lowest–highest)\n  ours: ${ours}\n  peer: ${theirs}\n`);
      console.log(tableLine(['layout, m×n×k', 'ours', 'peer', 'speedup', 'target']));
    }
    for (const problem of PROBLEMS) {
      const row = await browser.call<Row>(PAGE, 'measure', problem);
      console.log(report(duel, `${problem.layout} ${problem.m}×${problem.n}×${problem.k} ${problem.name}`, row, json));
    }
  }
} finally {
  await browser.close();
}
