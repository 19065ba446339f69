/** Events as JSON Lines. Only the lines that the run's record counts are real: a kill may leave more after them. */
import { open, readFile, truncate } from 'node:fs/promises';
import { damaged } from '../errors';
import { ifPresent } from './files';

/** Up to `count` whole lines, each with its line break. */
export function* linesIn(bytes: Buffer, count: number): Generator<Buffer> {
  for (let start = 0, line = 0; line < count; line++) {
    const end = bytes.indexOf('\n', start) + 1;
    if (end === 0) return;
    yield bytes.subarray(start, end);
    start = end;
  }
}

export class EventLog {
  /** Where our last write ended, so that the log is scanned once and not at every commit. */
  private written = { count: 0, size: 0 };

  constructor(private readonly path: string) {}

  /** The first `count` lines, or as many as there are, and their size in bytes. */
  async read(count: number): Promise<{ lines: string[]; size: number }> {
    const bytes = (await ifPresent(readFile(this.path))) ?? Buffer.alloc(0);
    const decoder = new TextDecoder();
    const lines = [...linesIn(bytes, count)];
    const size = lines.reduce((total, { length }) => total + length, 0);
    return { lines: lines.map((line) => decoder.decode(line.subarray(0, -1))), size };
  }

  /** Writes `lines` in place of whatever follows the first `count`. Returns a way to take them back. */
  async writeAfter(count: number, lines: readonly string[]): Promise<() => Promise<void>> {
    const file = await open(this.path, 'a');
    try {
      const size = await this.sizeOf(count, (await file.stat()).size);
      const cutBack = (): Promise<void> => truncate(this.path, size);
      const bytes = Buffer.from(lines.map((line) => `${line}\n`).join(''));
      await cutBack();
      try {
        await file.appendFile(bytes);
        await file.sync();
      } catch (error) {
        await cutBack();
        throw error;
      }
      this.written = { count: count + lines.length, size: size + bytes.length };
      return cutBack;
    } finally {
      await file.close();
    }
  }

  private async sizeOf(count: number, fileSize: number): Promise<number> {
    if (this.written.count === count && this.written.size === fileSize) return fileSize;
    const { lines, size } = await this.read(count);
    if (lines.length < count) throw damaged(this.path, `it has ${lines.length} of its ${count} events`);
    return size;
  }
}
