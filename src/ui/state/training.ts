/** Starting, pausing and resuming. A tab trains one run at a time. */
import { messageOf } from '../../core/errors';
import type { RunEvent } from '../../core/events';
import { environmentOf } from '../jobs';
import { withBundle } from '../own/with-bundle';
import type { Draft } from '../workers/draft';
import { lastStepOf, withEvent } from '../workers/run-view';
import type { Changes } from '../workers/trainer';
import { TrainerConnection } from '../workers/workers';
import { markTraining, pendingRequest, type TrainingRequest, trainingMark } from './bookmarks';
import { agreedEndpoint, type EndpointKeys, endpointIn, endpointOfRun } from './endpoint';
import { hubToken } from './hub-token';
import { announceTraining, HELD_ELSEWHERE } from './other-tabs';
import type { Page, PageState } from './page-state';
import { serverIn } from './server';
import { stayAwake } from './wake-lock';

const IN_USE = 'This run is in use, probably by another tab. Try again in a moment, or close that tab.';
const NO_PROGRESS =
  'This run was interrupted again before it finished a step, so it waits for Resume. If the browser closed the tab for lack of memory, close other tabs first, or start a run with a smaller model.';

export class Training {
  readonly keys: EndpointKeys = new Map();
  private trainer?: TrainerConnection;
  private stretch: Promise<unknown> = Promise.resolve();

  constructor(private readonly page: Page) {}

  /** This and each way to resume return when the page is at rest again. `onSaved` hears the new run's id. */
  start(draft: Draft, onSaved?: (id: string) => void): Promise<void> {
    return this.whenIdle(() => this.startNew(draft, onSaved));
  }

  /** A run with an endpoint or a server goes on only from its own controls, which name the address and take the key. */
  async resume(changes: Changes = {}): Promise<void> {
    if (!this.contactsOthers) await this.resumeFromControls(changes);
  }

  /** What `changes` leaves out stays as it is saved, which may be newer than what this tab shows. */
  resumeFromControls(changes: Changes, oneStep = false): Promise<void> {
    const { run } = this.page.state;
    return this.whenIdle(async () => ({ run: run && (await this.train({ id: run.id, changes, oneStep })) }));
  }

  /** Goes on with what the page was doing to the run on show when it went away. */
  async resumeAfterReload(): Promise<void> {
    const [{ run }, request] = [this.page.state, pendingRequest.get()];
    pendingRequest.set(undefined);
    if (!run || this.contactsOthers) return;
    if (request?.id === run.id) await this.resumeFromControls(request.changes, request.oneStep);
    else if (trainingMark(run.id))
      await this.whenIdle(async () => ({ run: await this.train({ id: run.id, changes: {} }, true) }));
  }

  /** The step under way is dropped. Resuming repeats it exactly. */
  async pause(): Promise<void> {
    const { run, activity } = this.page.state;
    pendingRequest.set(undefined);
    if (run && this.trainer) markTraining(run.id, undefined);
    if (activity !== 'idle' && activity !== 'opening') this.page.set({ activity: 'pausing' });
    this.trainer?.stop();
    await this.stretch;
  }

  private async whenIdle(work: () => Promise<PageState['errors']>): Promise<void> {
    if (this.page.state.activity !== 'idle') return;
    this.stretch = work().then(async (errors) => {
      await this.page.refreshList();
      this.page.set({ activity: 'idle', progress: undefined, errors });
    });
    await this.stretch;
  }

  private async startNew(draft: Draft, onSaved?: (id: string) => void): Promise<PageState['errors']> {
    const { page } = this;
    const before = page.state.run;
    page.set({ activity: 'preparing', errors: {} });
    try {
      const bundled = await withBundle(draft);
      const id = await page.ask((manager) => manager.create(bundled));
      onSaved?.(id);
      navigator.storage?.persist?.().catch(() => {}); // asks not to be evicted, which a worker cannot
      await this.show(id);
      // A value can be spelt so that the first screen reads it otherwise. Then the run's own controls ask first.
      if (
        this.endpoint !== endpointIn(draft.settings, environmentOf(draft)) ||
        this.server !== serverIn(draft.settings)
      )
        return {};
      const failure = this.pausing ? undefined : await this.train({ id, changes: {} });
      if (failure === undefined || !(await this.discardIfEmpty(id))) return { run: failure };
      page.setRun(before);
      return { form: failure };
    } catch (error) {
      return { form: messageOf(error) };
    }
  }

  /** Of the run on show. */
  private get endpoint(): string | undefined {
    const { run } = this.page.state;
    return run && endpointOfRun(run);
  }

  private get server(): string | undefined {
    return serverIn(this.page.state.run?.settings ?? {});
  }

  private get contactsOthers(): boolean {
    return (this.endpoint ?? this.server) !== undefined;
  }

  private get pausing(): boolean {
    return this.page.state.activity === 'pausing';
  }

  /** Trains until the run finishes, fails or is paused. Returns what went wrong, if anything did. */
  private async train(request: TrainingRequest, automatic = false): Promise<string | undefined> {
    const { id } = request;
    if (!automatic) pendingRequest.set(request);
    this.page.set({ activity: 'claiming', errors: {} });
    const release = await announceTraining(id);
    let problem: string | undefined;
    try {
      this.page.set({ elsewhere: !release });
      if (!release) return this.pausing ? undefined : HELD_ELSEWHERE;
      if (automatic && trainingMark(id) === 'retrying') return NO_PROGRESS;
      if (!this.pausing) problem = await this.runTrainer(request, automatic);
      return problem;
    } finally {
      pendingRequest.set(undefined);
      // The mark of a run that another tab has is that tab's.
      if (release && problem !== IN_USE) markTraining(id, undefined);
      await release?.();
    }
  }

  private async runTrainer({ id, changes, oneStep }: TrainingRequest, automatic: boolean): Promise<string | undefined> {
    const trainer = new TrainerConnection();
    this.trainer = trainer;
    const letSleep = stayAwake();
    try {
      if (!(await trainer.claim(id, this.page.manager))) return IN_USE;
      // Whoever had the lock may have trained further meanwhile, or paused the run on purpose.
      const now = await this.page.ask((manager) => manager.view(id));
      const least = lastStepOf(now) + (oneStep ? 1 : 0);
      if (!automatic) await trainer.change({ ...changes, steps: Math.max(least, changes.steps ?? now.config.steps) });
      await this.show(id);
      if (this.pausing || (automatic && !trainingMark(id))) return undefined;
      markTraining(id, oneStep ? undefined : automatic ? 'retrying' : 'training');
      pendingRequest.set(undefined);
      this.page.set({ activity: 'training' });
      await trainer.train((event) => this.hear(event), oneStep ? least : undefined, {
        server: this.server,
        endpoint: agreedEndpoint(this.keys, this.endpoint),
        hubToken: hubToken.value,
      });
      return undefined;
    } catch (error) {
      return this.pausing ? undefined : messageOf(error);
    } finally {
      letSleep();
      trainer.close();
      this.trainer = undefined;
    }
  }

  private hear(event: RunEvent): void {
    const { page } = this;
    const { run } = page.state;
    if (event.event === 'progress') page.set({ progress: event });
    else if (run) page.set({ run: withEvent(run, event) });
    if (event.event === 'step' || (event.event === 'eval' && event.step === 0)) page.refreshList();
    if (run && (event.event === 'step' || event.event === 'warm-start') && trainingMark(run.id) === 'retrying')
      markTraining(run.id, 'training');
  }

  /** A start that failed before its first checkpoint has nothing worth keeping. */
  private async discardIfEmpty(id: string): Promise<boolean> {
    const runs = await this.page.ask((manager) => manager.list());
    if (runs.find((run) => run.id === id)?.checkpoints.length) return false;
    return this.page
      .ask((manager) => manager.delete(id))
      .then(
        () => true,
        () => false,
      );
  }

  private async show(id: string): Promise<void> {
    const run = await this.page.ask((manager) => manager.view(id));
    await this.page.refreshList();
    this.page.setRun(run);
  }
}
