/** Asks the server what is new in its run, for as long as the page is open. */
import { messageOf } from '../../core/errors';
import type { EpisodesEvent } from '../../core/events';
import type { RunUpdate } from '../../watch/routes';
import type { RunStatus } from '../../watch/status';
import { type EpisodesKey, type RunView, viewOf, withEvent } from '../workers/run-view';

const POLL_MS = 2000;
const NO_SERVER = 'The run’s server does not answer. Start it with “rehearse page --run DIR”, and this page goes on.';

/** After an error, the rest is what was last known. */
export interface Watched {
  name?: string;
  status?: RunStatus;
  run?: RunView;
  error?: string;
}

async function ask<Answer>(path: string, query: Record<string, string>): Promise<Answer | undefined> {
  const response = await fetch(`${path}?${new URLSearchParams(query)}`).catch(() => undefined);
  if (!response) throw new Error(NO_SERVER);
  if (response.status === 404) return undefined;
  const body = await response.json();
  if (!response.ok) throw new Error(body.error);
  return body;
}

export function readEpisodes({ step, split }: EpisodesKey): Promise<EpisodesEvent | undefined> {
  return ask('run/episodes', { step: String(step), split });
}

/** What has not changed keeps its identity, so that it is not drawn or fetched again. */
function updated(before: RunView | undefined, { history, settings, events }: RunUpdate): RunView | undefined {
  if (!settings) return undefined;
  if (before?.id !== history) return viewOf({ id: history, dataSha256: '', settings: {}, ...settings }, events);
  const same = JSON.stringify(before.config) === JSON.stringify(settings.config);
  return events.reduce(withEvent, same ? before : { ...before, ...settings });
}

export async function followRun(show: (watched: Watched) => void): Promise<never> {
  let watched: Watched = {};
  let known = 0;
  for (;;) {
    try {
      const history = watched.run?.id ?? '';
      const update = await ask<RunUpdate>('run', { history, from: String(known) });
      if (!update) throw new Error(NO_SERVER);
      known = (update.history === history ? known : 0) + update.events.length;
      watched = { name: update.name, status: update.status, run: updated(watched.run, update) };
    } catch (error) {
      watched = { ...watched, error: messageOf(error) };
    }
    show(watched);
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
}
