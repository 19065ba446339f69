/** The rows of the user's files, each in its split. They stay outside the sandbox, where an episode gets only its own. */
import type { Note, Split } from '../../core/environment';
import type { JsonObject } from '../../core/json';
import { hash, splitOf } from '../split-by-hash';

type RowTask = { id: string; data: JsonObject };

/** Neither the order of its columns nor its split makes a row another. */
function contentHash(row: JsonObject): string {
  const cells = Object.entries(row).filter(([name]) => name !== 'split');
  return hash(JSON.stringify(cells.sort(([a], [b]) => (a < b ? -1 : 1))));
}

export class Rows {
  /** How many rows have each column. */
  private readonly counts = new Map<string, number>();
  private dealt?: { tasks: Record<Split, RowTask[]>; repeated: number };

  constructor(private readonly all: readonly JsonObject[]) {
    for (const row of all) for (const name of Object.keys(row)) this.counts.set(name, (this.counts.get(name) ?? 0) + 1);
  }

  get columns(): string[] {
    return [...this.counts.keys()];
  }

  get sizes(): Record<'train' | 'dev' | 'test', number> {
    return { train: this.of('train').length, dev: this.of('dev').length, test: this.of('test').length };
  }

  /** In the order of their hashes, so that the first few are a fair sample. */
  of(split: Split): RowTask[] {
    return this.deal().tasks[split];
  }

  notes(): Note[] {
    const { length } = this.all;
    const details = [...this.counts]
      .filter(([name, count]) => count < length && name !== 'split')
      .map(([name, count]) => `${JSON.stringify(name)} is missing from ${length - count} of ${length} rows`);
    const { repeated } = this.deal();
    const leak = `Some rows are both in train and held out (${repeated}), so a gain may only be memory. Give each one split.`;
    return [
      ...(details.length > 0 ? [{ text: 'Some rows lack a column, which is then undefined.', details }] : []),
      ...(repeated > 0 ? [{ text: leak, details: [] }] : []),
    ];
  }

  /** Only the worker that is asked for tasks pays for this. */
  private deal(): NonNullable<Rows['dealt']> {
    if (this.dealt) return this.dealt;
    const tasks: Record<Split, RowTask[]> = { train: [], dev: [], test: [], challenge: [] };
    const copies = new Map<string, number>();
    const [trained, heldOut] = [new Set<string>(), new Set<string>()];
    for (const data of this.all) {
      const content = contentHash(data);
      const id = content.slice(0, 12);
      const copy = (copies.get(id) ?? 0) + 1;
      copies.set(id, copy);
      const split = (data.split as Split | undefined) ?? splitOf(content);
      tasks[split].push({ id: copy === 1 ? id : `${id}-${copy}`, data });
      (split === 'train' ? trained : heldOut).add(id);
    }
    for (const split of Object.values(tasks)) split.sort((a, b) => (a.id < b.id ? -1 : 1));
    this.dealt = { tasks, repeated: [...heldOut].filter((id) => trained.has(id)).length };
    return this.dealt;
  }
}
