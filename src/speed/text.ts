/** A row's figures as plain text, for a terminal or to paste. */
import { type Duel, hasVerdict, type Measured, overall } from './duel';
import type { Summary } from './timing';

const WIDTHS = [40, 26, 26, 0];

const line = (cells: readonly string[]): string => cells.map((cell, column) => cell.padEnd(WIDTHS[column])).join(' ');

const rate = ({ median, low, high }: Summary): string =>
  `${median.toPrecision(3)} (${low.toPrecision(3)}–${high.toPrecision(3)})`;

function caseLines({ name, ours, theirs, oursInF32 }: Measured): string[] {
  const against = (label: string, side: Summary): string =>
    line([label, rate(side), rate(theirs), `${(side.median / theirs.median).toFixed(2)}×`]);
  return [against(name, ours), ...(oursInF32 ? [against('  the same, ours in f32', oursInF32)] : [])];
}

/** More cases only add lines. */
export function linesOf(duel: Duel): string[] {
  const { row, sides, cases } = duel;
  const { speedup } = overall(duel);
  const judged = row.strict ? Math.min(...cases.map((each) => each.speedup)) : speedup;
  const target = `${row.target}×${row.strict ? ' in each case' : ''}`;
  const verdict = `Overall ${speedup.toFixed(2)}×: the target of ${target} is ${judged >= row.target ? 'met' : 'missed'}.`;
  return [
    `${row.name}, in ${row.unit}: median (lowest–highest)`,
    `  ours: ${sides[0]}`,
    `  peer: ${sides[1]}`,
    line(['', 'ours', 'peer', 'speedup']),
    ...cases.flatMap(caseLines),
    ...(hasVerdict(duel) ? [verdict, ''] : []),
  ];
}
