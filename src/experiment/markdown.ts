/** `results.md`. */
import { CLAIM_COLUMNS, CLAIM_NOTE, TABLE_NOTE } from './notes';
import type { ComparisonReport, Report } from './report';

/** Stays one line of plain text in a heading or a cell. */
function escaped(text: string): string {
  return text.replace(/[\s\p{Cc}]+/gu, ' ').replace(/[\\`*_[\]<>|&#~$]|:(?=\/\/)|(?<=www)\./gi, '\\$&');
}

const row = (cells: readonly string[]): string => `| ${cells.join(' | ')} |`;

/** The cells of `body` are already escaped. */
function table(columns: readonly string[], body: readonly string[][]): string {
  return [columns.map(escaped), columns.map(() => '---'), ...body].map(row).join('\n');
}

function comparisonTable({ columns, measures }: ComparisonReport): string {
  const body = measures.flatMap(({ name, rows }) =>
    rows.map(([variant, ...numbers], index) => [index === 0 ? escaped(name) : '', escaped(variant), ...numbers]),
  );
  return table(columns, body);
}

function claimsTable(claims: Report['claims']): string {
  return table(
    CLAIM_COLUMNS,
    claims.map(([title, verdict, difference, condition]) => [escaped(title), verdict, difference, escaped(condition)]),
  );
}

/** `charts` has the path of each comparison's chart. */
export function markdownOf(
  { title, progress, failures, claims, comparisons }: Report,
  charts: readonly string[],
): string {
  const blocks = [
    `# ${escaped(title)}`,
    progress,
    ...failures.map((failure) => `**Failed:** ${escaped(failure)}`),
    TABLE_NOTE,
    ...(claims.length > 0 ? ['## Claims', CLAIM_NOTE, claimsTable(claims)] : []),
    ...comparisons.flatMap((comparison, index) => [
      `## ${escaped(comparison.title)}`,
      ...(comparison.note ? [escaped(comparison.note)] : []),
      `![Dev success by step](${charts[index]})`,
      comparisonTable(comparison),
    ]),
  ];
  return `${blocks.join('\n\n')}\n`;
}
