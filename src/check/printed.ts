/** What a user's environment wrote with `console.log`, as far as a person would read it. */

const LINES_KEPT = 40;
const LINE_LENGTH = 2000;

export class Printed {
  count = 0;
  private readonly lines: string[] = [];

  readonly add = (line: string): void => {
    if (++this.count <= LINES_KEPT)
      this.lines.push(line.length > LINE_LENGTH ? `${line.slice(0, LINE_LENGTH)}…` : line);
  };

  get text(): string {
    const rest = this.count > LINES_KEPT ? [`… and ${this.count - LINES_KEPT} more lines`] : [];
    return [...this.lines, ...rest].join('\n');
  }
}
