/** The storage tests that the page hands to a worker. */
import { wrap } from 'comlink';
import { checkpointAt, refusal, stepEvent } from '../../unit/store/samples';
import { contents, type HubSettings, LENGTH, lock, rawRows, unlock } from './store';

function startWorker() {
  const worker = new Worker(new URL('./store-worker.ts', import.meta.url), { type: 'module' });
  return { worker, remote: wrap<typeof import('./store')>(worker) };
}

/** Ends a worker `delay` milliseconds into a series of commits, then takes over its run. */
export async function killWriter(id: string, delay: number) {
  const { worker, remote } = startWorker();
  await remote.startCommitting(id);
  await new Promise((resolve) => setTimeout(resolve, delay));
  worker.terminate();
  // A busy worker may take seconds to end.
  while ((await refusal(lock(id))) !== 'not refused');
  const { events, checkpoints } = await contents(id);
  await unlock();
  const { step, learner } = checkpoints[checkpoints.length - 1];
  const whole = checkpointAt(step, LENGTH).learner.secondMoments.every(
    (value, i) => value === learner.secondMoments[i],
  );
  const stored = (await rawRows()).events;
  return { whole, events, stored, expected: Array.from({ length: step + 1 }, (_, index) => stepEvent(index)) };
}

export function readHubInWorker(settings: HubSettings, files: string[]) {
  const { worker, remote } = startWorker();
  return remote.readHub(settings, files).finally(() => worker.terminate());
}

export function callInWorker(name: 'startWithoutStreams' | 'writeWithoutStreams') {
  const { worker, remote } = startWorker();
  return remote[name]().finally(() => worker.terminate());
}
