/** The platform of the page, as seen from the trainer worker. */
import type { Platform } from '../../run/platform';
import { workerPlatform } from './worker-platform';

/** Fixed when the page is built, so that no link can choose where weights come from, or where a token goes. */
const HUB_ENDPOINT: string | undefined = import.meta.env.VITE_HF_ENDPOINT;

/** A built worker lies in `assets/`, one folder below the page. */
export const publicUrl = (path: string): URL => new URL(`${import.meta.env.DEV ? '/' : '../'}${path}`, location.href);

export function browserPlatform(onThreadLost: (cause: string) => void, hubToken?: string): Platform {
  return workerPlatform({
    spawnSimulator: () =>
      new Worker(new URL('./simulator-worker.ts', import.meta.url), { type: 'module', name: 'simulator' }),
    spawnThread: () => new Worker(new URL('./simd-worker.ts', import.meta.url), { type: 'module', name: 'simd' }),
    onThreadLost,
    publicUrl,
    hub: { endpoint: HUB_ENDPOINT, token: hubToken },
  });
}
