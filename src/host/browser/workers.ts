/** The page's way to its two workers. It imports only their types, so none of their code is in the page's bundle. */
import { proxy, transfer } from 'comlink';
import type { RunEvent } from '../../core/events';
import { Connection } from './connection';
import type { Library } from './library';
import type { Changes, Trainer } from './trainer';

export type LibraryConnection = Connection<Library>;

/** How long a trainer gets to stop by itself. Commits are atomic, so ending it by force loses no more. */
const STOP_GRACE_MS = 3000;

export function connectLibrary(): LibraryConnection {
  return new Connection(
    new Worker(new URL('./library-worker.ts', import.meta.url), { type: 'module', name: 'library' }),
    (cause) => `The worker that reads files and saved runs died: ${cause}. Reload the page.`,
  );
}

/** One stretch of training in a new worker. WebAssembly memory never shrinks, so only ending the worker frees it. */
export class TrainerConnection {
  private readonly connection = new Connection<Trainer>(
    new Worker(new URL('./trainer-worker.ts', import.meta.url), { type: 'module', name: 'trainer' }),
    (cause) => `The trainer worker died: ${cause}. Finished steps are kept, so try again.`,
  );
  private training = false;

  async claim(id: string, library: LibraryConnection): Promise<boolean> {
    const lent = await library.call((remote) => remote.lend(id));
    return this.connection.call((remote) => remote.claim(id, lent && transfer(lent, [lent])));
  }

  change(changes: Changes): Promise<void> {
    return this.connection.call((remote) => remote.change(changes));
  }

  train(listener: (event: RunEvent) => void): Promise<void> {
    this.training = true;
    return this.connection.call((remote) => remote.train(proxy(listener)));
  }

  /** The call under way then fails, unless it is just finishing. */
  stop(): void {
    this.connection.call((remote) => remote.stop()).catch(() => {});
    setTimeout(() => this.close(), this.training ? STOP_GRACE_MS : 0);
  }

  close(): void {
    this.connection.close();
  }
}
