/** The page's state, and all that a user can do to it. Components only show the one and call the other. */
import { messageOf } from '../../core/errors';
import type { EpisodesEvent, ProgressEvent, RunEvent } from '../../core/events';
import type { Draft } from '../../host/browser/draft';
import type { About, DataCounts, RunSummary } from '../../host/browser/library';
import { type EpisodesKey, type RunView, withEvent } from '../../host/browser/run-view';
import type { Changes } from '../../host/browser/trainer';
import { connectLibrary, TrainerConnection } from '../../host/browser/workers';
import { isMarkedTraining, lastShown, markTraining, rememberShown } from './bookmarks';

export interface PageState {
  about?: About;
  runs: RunSummary[];
  /** The run on show. While the page trains, it is the one being trained. */
  run?: RunView;
  /** `preparing` comes before a new run exists, and `claiming` is the wait for its lock. */
  activity: 'idle' | 'preparing' | 'claiming' | 'training' | 'stopping';
  progress?: ProgressEvent;
  /** Each is shown beside what it is about. */
  errors: { page?: string; form?: string; run?: string; list?: string };
}

export interface PageProps {
  state: PageState;
  controller: Controller;
}

const HELD_ELSEWHERE = 'Another tab is training this run. To go on here, stop it there or close that tab, then resume.';

export class Controller {
  state: PageState = { runs: [], activity: 'idle', errors: {} };
  private readonly library = connectLibrary();
  private trainer?: TrainerConnection;

  constructor(private readonly onChange: (state: PageState) => void) {}

  /** Shows the last run, and goes on with it if it was training when the page went away. */
  async load(): Promise<void> {
    try {
      const about = await this.library.call((library) => library.about());
      const runs = await this.library.call((library) => library.list());
      const last = runs.find(({ id }) => id === lastShown()) ?? runs[0];
      if (last && !last.problem) await this.open(last.id);
      this.set({ about, runs });
    } catch (error) {
      this.set({ errors: { page: messageOf(error) } });
    }
    const { run } = this.state;
    if (run && isMarkedTraining(run.id)) await this.resume();
  }

  count(files: File[]): Promise<DataCounts> {
    return this.library.call((library) => library.count(files));
  }

  episodes(id: string, key: EpisodesKey): Promise<EpisodesEvent | undefined> {
    return this.library.call((library) => library.episodes(id, key));
  }

  async start(draft: Draft): Promise<void> {
    if (this.state.activity !== 'idle') return;
    const before = this.state.run;
    this.set({ activity: 'preparing', errors: {} });
    let errors: PageState['errors'];
    try {
      const id = await this.library.call((library) => library.create(draft));
      navigator.storage?.persist?.().catch(() => {}); // asks not to be evicted, which a worker cannot
      await this.show(id);
      const failure = await this.train(id, {});
      const discarded = failure !== undefined && (await this.discardIfEmpty(id));
      if (discarded) this.setRun(before);
      errors = discarded ? { form: failure } : { run: failure };
    } catch (error) {
      errors = { form: messageOf(error) };
    }
    await this.rest(errors);
  }

  /** Without `changes` it is the page's own doing, after a reload. */
  async resume(changes?: Changes): Promise<void> {
    const { activity, run } = this.state;
    if (activity === 'idle' && run) await this.rest({ run: await this.train(run.id, changes) });
  }

  stop(): void {
    const { run } = this.state;
    if (!run || !this.trainer) return;
    markTraining(run.id, false);
    this.set({ activity: 'stopping' });
    this.trainer.stop();
  }

  async open(id: string): Promise<void> {
    try {
      const run = await this.library.call((library) => library.view(id));
      if (this.state.activity !== 'idle') return;
      this.setRun(run);
      this.set({ errors: {} });
    } catch (error) {
      this.setListError(messageOf(error));
    }
  }

  async delete(id: string): Promise<void> {
    try {
      await this.library.call((library) => library.delete(id));
      markTraining(id, false);
      if (this.state.run?.id === id) this.setRun(undefined);
      this.setListError(undefined);
    } catch (error) {
      this.setListError(messageOf(error));
    }
    await this.refreshList();
  }

  /** Trains until the run finishes, fails or is stopped. Returns what went wrong, if anything did. */
  private async train(id: string, changes?: Changes): Promise<string | undefined> {
    const trainer = new TrainerConnection();
    this.trainer = trainer;
    this.set({ activity: 'claiming', errors: {} });
    if (changes) markTraining(id, true);
    let ours = true;
    try {
      ours = await trainer.claim(id, this.library);
      if (!ours) return HELD_ELSEWHERE;
      if (changes) await trainer.change(changes);
      // Whoever had the lock may have trained further meanwhile, or stopped the run on purpose.
      await this.show(id);
      if (this.state.activity === 'stopping' || !(changes || isMarkedTraining(id))) return undefined;
      markTraining(id, true);
      this.set({ activity: 'training' });
      await trainer.train((event) => this.hear(event));
      return undefined;
    } catch (error) {
      return this.state.activity === 'stopping' ? undefined : messageOf(error);
    } finally {
      if (ours) markTraining(id, false);
      trainer.close();
      this.trainer = undefined;
    }
  }

  private hear(event: RunEvent): void {
    const { run } = this.state;
    if (event.event === 'progress') this.set({ progress: event });
    else if (run) this.set({ run: withEvent(run, event) });
    if (event.event === 'step') this.refreshList();
  }

  /** A start that failed before its first checkpoint has nothing worth keeping. */
  private async discardIfEmpty(id: string): Promise<boolean> {
    const runs = await this.library.call((library) => library.list());
    if (runs.find((run) => run.id === id)?.checkpoints.length) return false;
    return this.library
      .call((library) => library.delete(id))
      .then(
        () => true,
        () => false,
      );
  }

  private async show(id: string): Promise<void> {
    const run = await this.library.call((library) => library.view(id));
    await this.refreshList();
    this.setRun(run);
  }

  private async rest(errors: PageState['errors']): Promise<void> {
    await this.refreshList();
    this.set({ activity: 'idle', progress: undefined, errors });
  }

  private async refreshList(): Promise<void> {
    try {
      this.set({ runs: await this.library.call((library) => library.list()) });
    } catch (error) {
      this.setListError(messageOf(error));
    }
  }

  private setRun(run: RunView | undefined): void {
    if (run) rememberShown(run.id);
    this.set({ run });
  }

  private setListError(list: string | undefined): void {
    this.set({ errors: { ...this.state.errors, list } });
  }

  private set(change: Partial<PageState>): void {
    this.state = { ...this.state, ...change };
    this.onChange(this.state);
  }
}
