export function playInWorker(turns: string[]): Promise<unknown> {
  const worker = new Worker(new URL('./sandbox-worker.ts', import.meta.url), { type: 'module' });
  return new Promise((resolve, reject) => {
    worker.onmessage = (event) => resolve(event.data);
    worker.onerror = (event) => reject(new Error(event.message ?? 'The worker did not load'));
    worker.postMessage(turns);
  }).finally(() => worker.terminate());
}
