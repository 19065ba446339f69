import type { ChildProcess } from 'node:child_process';
import type { Endpoint } from 'comlink';

/** Either end of a child process's channel as Comlink wants it. */
export function ipcEndpoint(end: Pick<ChildProcess, 'send' | 'on'>): Endpoint {
  const target = new EventTarget();
  end.on('message', (data) => target.dispatchEvent(new MessageEvent('message', { data })));
  return {
    // A send fails only when the other end is gone, which is heard by itself.
    postMessage: (message) => end.send(message, () => {}),
    addEventListener: (type, listener) => target.addEventListener(type, listener),
    removeEventListener: (type, listener) => target.removeEventListener(type, listener),
  };
}
