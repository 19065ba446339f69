/** PDF.js fetches pages ahead and never awaits some of them. In a damaged file those fail, which would end a Node process. */

const hooks = globalThis.process?.getBuiltinModule?.('node:async_hooks');
const reading = hooks && new hooks.AsyncLocalStorage<true>();
let readers = 0;

function hear(reason: unknown): void {
  if (!reading?.getStore() && process.listenerCount('unhandledRejection') === 1) throw reason;
}

/** Drops the unhandled rejections that `work` causes. Any other still ends the process, unless the program listens too. */
export async function withoutStrayRejections<Result>(work: () => Promise<Result>): Promise<Result> {
  if (!reading) return work(); // a browser only logs them
  if (readers++ === 0) process.on('unhandledRejection', hear);
  try {
    return await reading.run(true, work);
  } finally {
    // Node reports them once the current task has ended.
    await new Promise((resolve) => setTimeout(resolve));
    if (--readers === 0) {
      process.off('unhandledRejection', hear);
      reading.disable();
    }
  }
}
