/** `--trust`: a user's environment as an ordinary module of this thread. */
import { AsyncLocalStorage } from 'node:async_hooks';
import { resolve } from 'node:path';
import { format } from 'node:util';
import type { Hearer, Trust } from '../../core/trust';

const hearers = new AsyncLocalStorage<Hearer>();
let isDiverted = false;

/** Standard output belongs to the command, and with `--json` it must hold nothing else. */
function divertOutput(): void {
  if (isDiverted) return;
  isDiverted = true;
  for (const method of ['log', 'info', 'debug'] as const) {
    const usual = console[method];
    console[method] = (...values): void => {
      const hearer = hearers.getStore();
      if (hearer) hearers.exit(() => hearer('print', format(...values)));
      else usual(...values);
    };
  }
  const write = process.stdout.write.bind(process.stdout) as (...given: unknown[]) => boolean;
  process.stdout.write = (chunk: string | Uint8Array, ...rest: unknown[]): boolean => {
    if (!hearers.getStore()) return write(chunk, ...rest);
    console.log('%s', Buffer.from(chunk).toString().replace(/\n$/, ''));
    for (const onWritten of rest) if (typeof onWritten === 'function') process.nextTick(onWritten);
    return true;
  };
}

export const NODE_TRUST: Trust = {
  async importModule(file, text, library) {
    divertOutput();
    // Node itself loads her ES modules, and they get the installed `rehearse/env`, whose `openShell` looks here.
    Reflect.set(globalThis, Symbol.for('rehearse/env'), library);
    const filename = resolve(file);
    const { createJiti } = await import('jiti');
    const jiti = createJiti(filename, { fsCache: false, virtualModules: { 'rehearse/env': library } });
    return (await jiti.evalModule(text, { filename, async: true, forceTranspile: true })) as object;
  },
  runHeardBy: (hearer, work) => hearers.run(hearer, work),
  tell(name, value) {
    const hearer = hearers.getStore();
    return hearers.exit(() => hearer?.(name, value));
  },
  prepareServer: async (command, file) => (await import('./server-process')).prepareServer(command, file),
};
