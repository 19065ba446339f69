import { wrap } from 'comlink';

const worker = new Worker(new URL('./webgpu-worker.ts', import.meta.url), { type: 'module' });
const scenarios = wrap(worker);
const broken = new Promise((_, reject) => {
  worker.onerror = (event) => reject(new Error(event.message ?? 'The worker did not load.'));
});

export function run(scenario: string, ...args: unknown[]) {
  return Promise.race([scenarios[scenario](...args), broken]);
}
