/** Runs where the browser gives no storage. They live in the manager worker, so they outlast a trainer. */
import type { DataFile } from '../../core/dataset';
import { InputError } from '../../core/errors';
import type { RunStore } from '../../core/run-store';
import type { RunDatabase, RunSummary } from '../../store/browser/run-database';
import { memoryStore } from '../../store/memory-store';

interface MemoryRun {
  created: number;
  name?: string;
  inputs: DataFile[];
  store: RunStore;
}

export function memoryRuns(): Omit<RunDatabase, 'lock' | 'close'> {
  const runs = new Map<string, MemoryRun>();
  // What the page keeps about a run goes by its id, which must not come back after a reload or in another tab.
  const prefix = `memory-${Date.now()}`;
  let count = 0;

  function existing(id: string): MemoryRun {
    const run = runs.get(id);
    if (!run) throw new InputError('That run is no longer in memory. Start a new run.');
    return run;
  }

  async function summarise([id, { created, name, store }]: [string, MemoryRun]): Promise<RunSummary> {
    return { id, created, name, header: await store.header(), checkpoints: await store.steps() };
  }

  return {
    list: () => Promise.all([...runs].reverse().map(summarise)),
    async create(inputs, header, name) {
      const [id, store] = [`${prefix}-${++count}`, memoryStore()];
      if (header) await store.setHeader(header);
      runs.set(id, { created: Date.now(), name, inputs: [...inputs], store });
      return id;
    },
    async rename(id, name) {
      existing(id).name = name;
    },
    inputs: async (id) => existing(id).inputs,
    store: (id) => existing(id).store,
    delete: async (id) => void runs.delete(id),
  };
}
