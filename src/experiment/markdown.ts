/** `results.md`. */
import { TABLE_NOTE } from './notes';
import type { ComparisonReport, Report } from './report';

/** Stays one line of plain text in a heading or a cell. */
function escaped(text: string): string {
  return text.replace(/[\s\p{Cc}]+/gu, ' ').replace(/[\\`*_[\]<>|&#~$]|:(?=\/\/)|(?<=www)\./gi, '\\$&');
}

const row = (cells: readonly string[]): string => `| ${cells.join(' | ')} |`;

function table({ columns, measures }: ComparisonReport): string {
  const body = measures.flatMap(({ name, rows }) =>
    rows.map(([variant, ...numbers], index) => row([index === 0 ? escaped(name) : '', escaped(variant), ...numbers])),
  );
  return [row(columns.map(escaped)), row(columns.map(() => '---')), ...body].join('\n');
}

/** `charts` has the path of each comparison's chart. */
export function markdownOf({ title, progress, failures, comparisons }: Report, charts: readonly string[]): string {
  const blocks = [
    `# ${escaped(title)}`,
    progress,
    ...failures.map((failure) => `**Failed:** ${escaped(failure)}`),
    TABLE_NOTE,
    ...comparisons.flatMap((comparison, index) => [
      `## ${escaped(comparison.title)}`,
      ...(comparison.note ? [escaped(comparison.note)] : []),
      `![Dev success by step](${charts[index]})`,
      table(comparison),
    ]),
  ];
  return `${blocks.join('\n\n')}\n`;
}
