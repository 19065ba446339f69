import { InputError } from '../../../src/core/errors';

export async function echo(...args: unknown[]) {
  return args;
}

export async function fail() {
  console.warn('about to fail');
  throw new InputError('no such model');
}

export async function abilities() {
  return { isolated: crossOriginIsolated, adapter: Boolean(await navigator.gpu?.requestAdapter()) };
}

export function sumInWorker(values: number[]) {
  const worker = new Worker(new URL('./harness-worker.ts', import.meta.url), { type: 'module' });
  return new Promise((resolve, reject) => {
    worker.onmessage = (event) => resolve(event.data);
    worker.onerror = (event) => reject(new Error(event.message ?? 'The worker did not load.'));
    worker.postMessage(values);
  }).finally(() => worker.terminate());
}
