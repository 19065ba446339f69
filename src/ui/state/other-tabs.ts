/**
 * Whether another tab is training a run. The run's own lock cannot tell, because a worker may hold that for seconds
 * after its page has gone. So the page itself holds a second lock, which a reload frees at once.
 */
import { isInputError } from '../../core/errors';
import { holdLock } from '../../store/browser/web-lock';
import { lastStepOf } from '../workers/run-view';
import type { Page } from './page-state';

export const HELD_ELSEWHERE =
  'Another tab is training this run. To go on here, pause it there or close that tab, then resume.';

const WATCH_MS = 2000;
const lockOf = (id: string): string => `rehearse/training/${id}`;

/** Returns the release, or nothing if another tab is training the run. Without locks, tabs share no runs. */
export function announceTraining(id: string): Promise<(() => Promise<void>) | undefined> {
  return holdLock(lockOf(id), 'run').catch((error) => (isInputError(error) ? undefined : async () => {}));
}

/** Brings the run on show up to date with what another tab does to it. With `always`, also if no tab trains it now. */
async function catchUp(page: Page, always: boolean): Promise<void> {
  const { run, activity, elsewhere: before = false } = page.state;
  if (!run || activity !== 'idle') return;
  const { held = [] } = await navigator.locks.query();
  const elsewhere = held.some(({ name }) => name === lockOf(run.id));
  if (!(always || elsewhere || before)) return;
  const runs = await page.ask((manager) => manager.list());
  const saved = runs.find(({ id }) => id === run.id);
  const unchanged =
    (saved?.checkpoints.at(-1) ?? 0) === lastStepOf(run) &&
    JSON.stringify(saved?.header?.config) === JSON.stringify(run.config);
  if (unchanged && elsewhere === before) return;
  const now = await page.ask((manager) => manager.view(run.id));
  const { errors } = page.state;
  if (page.state.run !== run || page.state.activity !== 'idle') return;
  const outdated = !elsewhere && errors.run === HELD_ELSEWHERE;
  page.set({ run: now, runs, elsewhere, errors: outdated ? { ...errors, run: undefined } : errors });
}

export function watchOtherTabs(page: Page): void {
  // It fails where there are no locks, or if the run has been deleted. The page then shows what it had.
  const look = (always: boolean): Promise<void> => catchUp(page, always).catch(() => {});
  const watch = (): unknown => look(false).then(() => setTimeout(watch, WATCH_MS));
  watch();
  addEventListener('focus', () => look(true));
}
