/** The page's way to its workers. It imports only their types, so none of their code is in the page's bundle. */
import { proxy, transfer } from 'comlink';
import type { RunEvent } from '../../core/events';
import { Connection } from '../../platform/browser/connection';
import { withBundle } from '../own/with-bundle';
import type { Agreed } from './agreed-platform';
import type { Chat } from './chat';
import type { Draft } from './draft';
import type { RunManager } from './manager';
import type { SqlPreviewApi } from './sql-preview-worker';
import type { StageApi } from './stage-worker';
import type { Changes, Trainer } from './trainer';

export type ManagerConnection = Connection<RunManager>;

/** How long a trainer gets to stop by itself. Commits are atomic, so ending it by force loses no more. */
const STOP_GRACE_MS = 3000;

export function connectManager(): ManagerConnection {
  return new Connection(
    new Worker(new URL('./manager-worker.ts', import.meta.url), { type: 'module', name: 'manager' }),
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

  async claim(id: string, manager: ManagerConnection): Promise<boolean> {
    const lent = await manager.call((remote) => remote.lend(id));
    return this.connection.call((remote) => remote.claim(id, lent && transfer(lent, [lent])));
  }

  change(changes: Changes): Promise<void> {
    return this.connection.call((remote) => remote.change(changes));
  }

  train(listener: (event: RunEvent) => void, pauseAfter?: number, agreed?: Agreed): Promise<void> {
    this.training = true;
    return this.connection.call((remote) => remote.train(proxy(listener), pauseAfter, agreed));
  }

  /** The call under way then returns, or fails if the worker has to be ended. */
  stop(): void {
    this.connection.call((remote) => remote.stop()).catch(() => {});
    setTimeout(() => this.close(), this.training ? STOP_GRACE_MS : 0);
  }

  close(): void {
    this.connection.close();
  }
}

export function connectSqlPreview(): Connection<SqlPreviewApi> {
  return new Connection(
    new Worker(new URL('./sql-preview-worker.ts', import.meta.url), { type: 'module', name: 'sql preview' }),
    (cause) => `The worker that checks databases died: ${cause}. Add the files again.`,
  );
}

export type StageConnection = Connection<StageApi>;

/** For a saved run, by its id, or for the untrained model of a draft. It downloads nothing yet, and lasts until `signal`. */
type ConnectTo<Api> = (
  manager: ManagerConnection,
  of: string | Draft,
  signal: AbortSignal,
  agreed: Agreed,
) => Promise<Connection<Api>>;

function connecting<Api extends Pick<StageApi, 'open'>>(
  start: (signal: AbortSignal) => Connection<Api>,
): ConnectTo<Api> {
  return async (manager, of, signal, agreed) => {
    const wanted = typeof of === 'string' ? of : await withBundle(of);
    const { config, inputs } = await manager.call((remote) => remote.runInputs(wanted));
    const lent = typeof of === 'string' ? await manager.call((remote) => remote.serve(of)) : undefined;
    const connection = start(signal);
    try {
      // The page's copy of the files is moved, since copying a large database again would stall it.
      const moved = transfer(inputs, [...new Set(inputs.map(({ bytes }) => bytes.buffer))]);
      await (connection as unknown as StageConnection).call((remote) =>
        remote.open(config, moved, agreed, lent && transfer(lent, [lent])),
      );
      return connection;
    } catch (error) {
      connection.close();
      throw error;
    }
  };
}

export const connectStage = connecting(
  (signal): StageConnection =>
    new Connection(
      new Worker(new URL('./stage-worker.ts', import.meta.url), { type: 'module', name: 'stage' }),
      (cause) => `The worker that plays episodes died: ${cause}. Leave this view and come back.`,
      signal,
    ),
);

export type ChatConnection = Connection<Chat>;

function startChat(signal: AbortSignal): ChatConnection {
  return new Connection(
    new Worker(new URL('./stage-worker.ts', import.meta.url), { type: 'module', name: 'chat' }),
    (cause) => `The worker that holds the agent died: ${cause}. Send your message again.`,
    signal,
  );
}

export const connectChat = connecting(startChat);

export async function connectShippedChat(database: Uint8Array, signal: AbortSignal): Promise<ChatConnection> {
  const connection = startChat(signal);
  await connection.call((remote) => remote.openShipped(database));
  return connection;
}
