/** Prints results as they come, so that a run that is cut short has still said what it found. */
import { appendFileSync, writeFileSync } from 'node:fs';
import { messageOf } from '../../src/core/errors';

export type Row = Record<string, string | number>;

const WIDTHS: Record<string, number> = { kernel: 17, shape: 29, variant: 17, choice: 10, work: 30 };

function cell(column: string, value: string | number): string {
  const text =
    typeof value === 'number' && !Number.isInteger(value) ? String(Number(value.toPrecision(4))) : String(value);
  return column in WIDTHS ? text.padEnd(WIDTHS[column]) : text.padStart(Math.max(9, column.length));
}

export class Report {
  readonly failures: string[] = [];
  readonly skipped: string[] = [];
  private title = '';
  private columns = '';

  /** `deadline` is in the time of `performance.now()`. Each row also goes to `jsonFile`, as a line. */
  constructor(
    private readonly deadline: number,
    private readonly jsonFile?: string,
  ) {
    if (jsonFile) writeFileSync(jsonFile, '');
  }

  section(title: string): void {
    [this.title, this.columns] = [title, ''];
    console.log(`\n== ${title} (at ${Math.round(performance.now() / 1000)} s)`);
  }

  row(row: Row): void {
    const line = (values: Row): string =>
      Object.entries(values)
        .map(([column, value]) => cell(column, value))
        .join(' ');
    const columns = line(Object.fromEntries(Object.keys(row).map((column) => [column, column])));
    if (columns !== this.columns) console.log(columns);
    this.columns = columns;
    console.log(line(row));
    this.keep(row);
  }

  keep(record: object): void {
    if (this.jsonFile) appendFileSync(this.jsonFile, `${JSON.stringify({ section: this.title, ...record })}\n`);
  }

  fail(message: string): void {
    this.failures.push(`${this.title}: ${message}`);
    console.log(`FAILED ${message}`);
    this.keep({ failure: message });
  }

  /** Does `work` if there is time left. A failure is noted, and does not end the run. */
  async attempt(name: string, work: () => Promise<void>): Promise<void> {
    if (performance.now() > this.deadline) this.skipped.push(`${this.title}: ${name}`);
    else await work().catch((error) => this.fail(`${name}: ${messageOf(error)}`));
  }
}
