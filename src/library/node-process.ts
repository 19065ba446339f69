/** The process that works for `rehearse/node`. */

import type { ChildProcess } from 'node:child_process';
import { expose } from 'comlink';
import { ipcEndpoint } from './ipc';
import { nodeHome } from './node-home';
import type { Report } from './protocol';
import { service } from './service';

const home = nodeHome(new URL('../node/cli.js', import.meta.url));
const parent = ipcEndpoint(process as unknown as ChildProcess);
process.on('disconnect', () => process.exit());
// Ctrl-C reaches the whole process group, and what it means is for the caller to say.
process.on('SIGINT', () => {});
expose(
  service(home, (reported) => parent.postMessage({ reported } satisfies Report)),
  parent,
);
