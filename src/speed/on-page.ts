/** The benchmark as the page runs it. */
import { type Duel, duel } from './duel';
import { contenderIn } from './in-worker';
import type { Row } from './rows';

const spawn = (): Worker =>
  new Worker(new URL('./bench-worker.ts', import.meta.url), { type: 'module', name: 'bench' });

export function duelOnPage(row: Row, signal: AbortSignal): AsyncGenerator<Duel> {
  return duel(row, (name) => contenderIn(spawn(), name, signal));
}
