/** Hears of a worker's uncaught errors, and keeps them from passing on to its parent as the parent's own. */
export function onWorkerError(worker: Worker, listener: (cause: string) => void): void {
  worker.addEventListener('error', (event) => {
    event.preventDefault();
    listener(event.message || 'its code could not be loaded');
  });
}
