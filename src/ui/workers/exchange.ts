/** The page's way to the worker that exports and imports. Each piece of work has a new one, which then frees its memory. */
import { type Remote, transfer } from 'comlink';
import type { Precision } from '../../export/gguf/precision';
import { Connection } from '../../platform/browser/connection';
import { hubToken } from '../state/hub-token';
import type { ExchangeApi, ExportFormat } from './exchange-worker';
import type { ManagerConnection } from './workers';

export async function exchange<Result>(
  signal: AbortSignal,
  work: (remote: Remote<ExchangeApi>) => Promise<Result>,
): Promise<Result> {
  signal.throwIfAborted();
  const connection = new Connection<ExchangeApi>(
    new Worker(new URL('./exchange-worker.ts', import.meta.url), { type: 'module', name: 'exchange' }),
    (cause) => `The worker that exports and imports died: ${cause}. No run was changed, so try again.`,
    signal,
  );
  return connection.call(work).finally(() => connection.close());
}

export async function exportRun(
  manager: ManagerConnection,
  { id, format, step, precision }: { id: string; format: ExportFormat; step: number; precision?: Precision },
  signal: AbortSignal,
): ReturnType<ExchangeApi['pack']> {
  const { config } = await manager.call((remote) => remote.view(id));
  const lent = await manager.call((remote) => remote.serve(id));
  return exchange(signal, (remote) =>
    remote.pack(config, transfer(lent, [lent]), format, step, hubToken.value, precision),
  );
}
