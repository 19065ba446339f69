/** Writes the generated pages of the manual. */

export function code(value: unknown): string {
  return value === undefined ? '' : `\`${typeof value === 'string' ? value : JSON.stringify(value)}\``;
}

export function table(head: string[], rows: string[][]): string {
  const line = (cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return [head, head.map(() => '---'), ...rows].map(line).join('\n');
}

/** `test` is the name of the test that writes the page. */
export function generatedPage(title: string, test: string, blocks: string[]): string {
  return `${[`# ${title}`, `<!-- Written by \`npx vitest run ${test} --update\`. -->`, ...blocks].join('\n\n')}\n`;
}
