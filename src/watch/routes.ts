/** What the page of a watched run asks for. A request chooses among the run's events, and never names a file. */
import { randomUUID } from 'node:crypto';
import { realpath } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import type { RunConfig } from '../core/config';
import type { Split } from '../core/environment';
import { InputError } from '../core/errors';
import type { RunEvent } from '../core/events';
import { serialQueue } from '../core/queue';
import { type Plan, planOf } from '../settings/plan';
import { EVENTS, RECORD } from '../store/run-layout';
import { RunReader } from './run-reader';
import { type RunStatus, readStatus } from './status';

export interface RunUpdate {
  name: string;
  status: RunStatus;
  settings?: { config: RunConfig; plan: Plan };
  /** Names this history. If it is not the one that was asked about, `events` has all of it and not only what is new. */
  history: string;
  events: RunEvent[];
}

/** By path. `undefined` is an answer of 404. */
export type Routes = Map<string, (query: URLSearchParams) => Promise<object | undefined>>;

async function checkNoLinkOut(dir: string): Promise<void> {
  for (const name of [RECORD, EVENTS]) {
    const real = await realpath(join(dir, name)).catch(() => undefined);
    if (real && dirname(real) !== (await realpath(dir)))
      throw new InputError(`${join(dir, name)} is a link to a file outside the run. Put a copy in its place.`);
  }
}

/** Refuses a folder that holds anything but a run. One that is empty or absent may get its run later. */
export async function runRoutes(dir: string): Promise<{ routes: Routes; status: RunStatus }> {
  const reader = new RunReader(dir);
  const enqueue = serialQueue();
  let history = { id: randomUUID(), events: reader.events };

  async function update(query: URLSearchParams): Promise<RunUpdate> {
    await checkNoLinkOut(dir);
    const { header, status } = await readStatus(reader);
    if (history.events !== reader.events) history = { id: randomUUID(), events: reader.events };
    return {
      name: basename(resolve(dir)),
      status,
      settings: header && { config: header.config, plan: planOf(header.config) },
      history: history.id,
      events: reader.events.slice(query.get('history') === history.id ? Number(query.get('from')) : 0),
    };
  }

  async function episodes(query: URLSearchParams): Promise<RunEvent | undefined> {
    await checkNoLinkOut(dir);
    await reader.update();
    return reader.episodes(Number(query.get('step')), query.get('split') as Split);
  }

  const routes: Routes = new Map();
  routes.set('/run', (query) => enqueue(() => update(query)));
  routes.set('/run/episodes', (query) => enqueue(() => episodes(query)));
  return { routes, status: (await update(new URLSearchParams())).status };
}
