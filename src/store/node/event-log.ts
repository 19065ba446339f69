/** Events as JSON Lines. Only the lines that the run's record counts are real: a kill may leave more after them. */
import { open, readFile, truncate } from 'node:fs/promises';
import { damaged } from '../errors';
import { ifPresent } from './files';

export class EventLog {
  /** Where our last write ended, so that the log is scanned once and not at every commit. */
  private written = { count: 0, size: 0 };

  constructor(private readonly path: string) {}

  /** The first `count` lines, or as many as there are, and their size in bytes. */
  async read(count: number): Promise<{ lines: string[]; size: number }> {
    const bytes = (await ifPresent(readFile(this.path))) ?? Buffer.alloc(0);
    const decoder = new TextDecoder();
    const lines: string[] = [];
    let size = 0;
    while (lines.length < count) {
      const end = bytes.indexOf('\n', size);
      if (end < 0) break;
      lines.push(decoder.decode(bytes.subarray(size, end)));
      size = end + 1;
    }
    return { lines, size };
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
