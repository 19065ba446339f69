/** Runs the toy task through the real host. */
import { expose } from 'comlink';
import { simulatorApi } from '../../src/rollout/simulator-api';
import { runTraining } from '../../src/run/jobs';
import { memoryStore } from '../../src/store/memory-store';
import { toyConfig, toyEnvironment, toySource } from './toy';

/** A simulator worker's code on this thread, behind the same Comlink calls. */
export function inProcessWorker(build = toyEnvironment) {
  const { port1, port2 } = new MessageChannel();
  expose(simulatorApi(build), port2);
  return { endpoint: port1, onDeath() {}, terminate: () => port1.close() };
}

export async function runToy(
  settings,
  { store = memoryStore(), platform = {}, onEvent = (_event) => {}, signal = new AbortController().signal } = {},
) {
  const events = [];
  await runTraining(
    {
      config: toyConfig(settings),
      dataset: { questions: [], passages: [] },
      platform: {
        cores: 1,
        gpu: async () => undefined,
        spawnSimulator: () => inProcessWorker(),
        openModel: async () => toySource(),
        ...platform,
      },
      signal,
      emit(event) {
        events.push(event);
        onEvent(event);
      },
    },
    store,
  );
  return events;
}

export const ofKind = (events, kind) => events.filter(({ event }) => event === kind);
export const testSuccess = (events) =>
  ofKind(events, 'eval').flatMap(({ split, success }) => (split === 'test' ? success : []));
