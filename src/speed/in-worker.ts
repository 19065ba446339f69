/** A contender from the page's side. */
import { Connection } from '../platform/browser/connection';
import type { Contender } from './duel';
import type { SideApi } from './side';

export async function contenderIn(worker: Worker, name: string, signal?: AbortSignal): Promise<Contender> {
  const connection = new Connection<SideApi>(worker, (cause) => `The worker of ${name} died: ${cause}.`, signal);
  const close = (): void => connection.close();

  try {
    signal?.throwIfAborted();
    return {
      description: await connection.call((side) => side.open(name)),
      prepare: (work) => connection.call((side) => side.prepare(work)),
      time: (repeats) => connection.call((side) => side.time(repeats)),
      close,
    };
  } catch (error) {
    close();
    throw error;
  }
}
