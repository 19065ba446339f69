/**
 * `npm run bench [-- --json] [--only TEXT]… [--rounds N]`: runs each row beside its peer.
 * See docs/reference/performance.md.
 */
import { parseArgs } from 'node:util';
import { messageOf } from '../src/core/errors';
import { type Contender, type Duel, duel, hasVerdict, overall } from '../src/speed/duel';
import type { Row } from '../src/speed/rows';
import { linesOf } from '../src/speed/text';
import { type BrowserSession, openBrowser } from '../test/support/browser';
import { installFor, servePeers } from './peers/install';
import { trlContender } from './peers/trl';
import { ROWS, TRL } from './rows';

const PAGE = 'bench/page.ts';

function options(): { json: boolean; rows: readonly Row[]; rounds?: number } {
  try {
    const { json, only, rounds } = parseArgs({
      options: {
        json: { type: 'boolean', default: false },
        only: { type: 'string', multiple: true },
        rounds: { type: 'string' },
      },
    }).values;
    const titleOf = ({ name, peer }: Row): string => `${name} against ${peer}`;
    const isNamed = (name: string): boolean => only?.some((text) => name.includes(text)) ?? true;
    const rows = ROWS.map((row) =>
      isNamed(titleOf(row)) ? row : { ...row, cases: row.cases.filter(({ aside, name }) => aside && isNamed(name)) },
    ).filter(({ cases }) => cases.length > 0);
    if (rows.length === 0) throw new Error(`--only matches none of: ${ROWS.map(titleOf).join(', ')}`);
    if (rounds !== undefined && !/^[1-9]\d*$/.test(rounds)) throw new Error('--rounds takes a whole number, from 1');
    return { json, rows, rounds: rounds === undefined ? undefined : Number(rounds) };
  } catch (error) {
    console.error(`${messageOf(error)}. The options are --json, --only TEXT and --rounds N.`);
    process.exit(2);
  }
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
  const cases = measured.cases.map(({ name: detail, ours, theirs, speedup }) => ({
    name: `${name} ${detail}`,
    ours: ours.median,
    theirs: theirs.median,
    speedup,
    spread: { ours: [ours.low, ours.high], theirs: [theirs.low, theirs.high] },
  }));
  const whole = hasVerdict(measured) ? [{ name, ...overall(measured) }] : [];
  return [...cases, ...whole].map((figures) => JSON.stringify({ event: 'bench', peer, unit, ...figures }));
}

const { json, rows, rounds } = options();
installFor(rows.map(({ peer }) => peer));
const browser = await openBrowser({ webgpu: true, plugins: [servePeers()] });
try {
  for (const row of rows) {
    let printed = 0;
    const open = (name: string): Promise<Contender> => (name === TRL ? trlContender() : inBrowser(browser, name));
    for await (const measured of duel(row, open, rounds)) {
      const lines = json ? jsonLinesOf(measured) : linesOf(measured);
      console.log(lines.slice(printed).join('\n'));
      printed = lines.length;
    }
  }
} finally {
  await browser.close();
}
