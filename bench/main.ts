/**
 * `npm run bench [-- --json] [--only TEXT]… [--rounds N] [--long]`: runs each row beside its peer.
 * See docs/reference/performance.md.
 */
import { cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { messageOf } from '../src/core/errors';
import { type Contender, type Duel, duel, hasVerdict, overall } from '../src/speed/duel';
import type { Row } from '../src/speed/rows';
import { linesOf } from '../src/speed/text';
import { type BrowserSession, openBrowser } from '../test/support/browser';
import { apiContender } from './api';
import { installFor, servePeers } from './peers/install';
import { aboutTrl, trlContender } from './peers/trl';
import { API, AVX512_TARGET, rowsOf, TRL } from './rows';

const PAGE = 'bench/page.ts';
const OUTSIDE_BROWSER: Record<string, () => Promise<Contender>> = { [TRL]: trlContender, [API]: apiContender };
const processor = cpus()[0]?.model;

function chosen(all: readonly Row[], only?: string[]): Row[] {
  const titleOf = ({ name, peer }: Row): string => `${name} against ${peer}`;
  const isNamed = (name: string): boolean => only?.some((text) => name.includes(text)) ?? true;
  const rows = all
    .map((row) =>
      isNamed(titleOf(row)) ? row : { ...row, cases: row.cases.filter(({ aside, name }) => aside && isNamed(name)) },
    )
    .filter(({ cases }) => cases.length > 0);
  if (rows.length === 0) throw new Error(`--only matches none of: ${all.map(titleOf).join(', ')}`);
  return rows;
}

function options(): { json: boolean; rows: readonly Row[]; rounds?: number } {
  try {
    const { json, only, rounds, long } = parseArgs({
      options: {
        json: { type: 'boolean', default: false },
        only: { type: 'string', multiple: true },
        rounds: { type: 'string' },
        long: { type: 'boolean', default: false },
      },
    }).values;
    if (rounds !== undefined && !/^[1-9]\d*$/.test(rounds)) throw new Error('--rounds takes a whole number, from 1');
    return { json, rows: chosen(rowsOf(long), only), rounds: rounds === undefined ? undefined : Number(rounds) };
  } catch (error) {
    console.error(`${messageOf(error)}. The options are --json, --only TEXT, --rounds N and --long.`);
    process.exit(2);
  }
}

function forThisProcessor(row: Row): Row {
  return row.name === 'step/trl' && aboutTrl().vectors === 'AVX512' ? { ...row, target: AVX512_TARGET } : row;
}

async function inBrowser(browser: BrowserSession, name: string): Promise<Contender> {
  const { id, description } = await browser.call<{ id: number; description: string }>(PAGE, 'open', name);
  return {
    description,
    prepare: (work) => browser.call(PAGE, 'prepare', id, work),
    time: (repeats) => browser.call(PAGE, 'time', id, repeats),
    close: () => browser.call(PAGE, 'close', id),
  };
}

/** A line for each case, named after the row and the case, and then one for the row. */
function jsonLinesOf(measured: Duel): string[] {
  const { name, peer, unit } = measured.row;
  const cases = measured.cases.map(({ name: detail, ours, theirs, speedup, oursInF32 }) => ({
    name: `${name} ${detail}`,
    ours: ours.median,
    theirs: theirs.median,
    speedup,
    oursInF32: oursInF32?.median,
    spread: { ours: [ours.low, ours.high], theirs: [theirs.low, theirs.high] },
  }));
  const whole = hasVerdict(measured) ? [{ name, ...overall(measured) }] : [];
  return [...cases, ...whole].map((figures) => JSON.stringify({ event: 'bench', processor, peer, unit, ...figures }));
}

const { json, rows, rounds } = options();
installFor(rows);
if (!json) console.log(`${processor}, logical cores: ${cpus().length}\n`);
const browser = await openBrowser({ webgpu: true, plugins: [servePeers()] });
try {
  for (const row of rows.map(forThisProcessor)) {
    let printed = 0;
    const open = (name: string): Promise<Contender> => OUTSIDE_BROWSER[name]?.() ?? inBrowser(browser, name);
    for await (const measured of duel(row, open, rounds)) {
      const lines = json ? jsonLinesOf(measured) : linesOf(measured);
      console.log(lines.slice(printed).join('\n'));
      printed = lines.length;
    }
  }
} finally {
  await browser.close();
}
