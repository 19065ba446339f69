import { InputError } from '../../core/errors';

/** The lock of a tab that has just been reloaded, or a worker just ended, takes a moment to come free. */
const GRACE_MS = 2000;

/** Holds the Web Lock `name` until the returned function is called, or until this tab or worker ends. */
export function holdLock(name: string, place: string): Promise<() => Promise<void>> {
  return new Promise((resolve, reject) => {
    const signal = AbortSignal.timeout(GRACE_MS);
    const hold = (): Promise<void> =>
      new Promise((letGo) => {
        resolve(async () => {
          letGo();
          await request;
        });
      });
    const request = navigator.locks.request(name, { signal }, hold).catch((error) => {
      const inUse = new InputError(
        `The ${place} is in use, probably by another tab. Stop it there, or close that tab.`,
      );
      reject(signal.aborted ? inUse : error);
    });
  });
}
