/** Starting, pausing and resuming. A tab trains one run at a time. */
import { messageOf } from '../../core/errors';
import type { RunEvent } from '../../core/events';
import type { Draft } from '../workers/draft';
import { lastStepOf, withEvent } from '../workers/run-view';
import type { Changes } from '../workers/trainer';
import { TrainerConnection } from '../workers/workers';
import { isMarkedTraining, markTraining } from './bookmarks';
import { type EndpointKeys, endpointIn } from './endpoint';
import { hubToken } from './hub-token';
import type { Page, PageState } from './page-state';
import { serverIn } from './server';
import { stayAwake } from './wake-lock';

const HELD_ELSEWHERE =
  'Another tab is training this run. To go on here, pause it there or close that tab, then resume.';
/** Steps that the time left is judged by. */
const PACE_STEPS = 12;

export class Training {
  readonly keys: EndpointKeys = new Map();
  private trainer?: TrainerConnection;
  private stepTimes: number[] = [];
  private stretch: Promise<unknown> = Promise.resolve();

  constructor(private readonly page: Page) {}

  /** Each of these three returns when the page is at rest again. */
  start(draft: Draft): Promise<void> {
    return this.whenIdle(() => this.startNew(draft));
  }

  /**
   * Without `changes` it is the page's own doing, after a reload. A run with an endpoint or a server goes on only
   * from its own controls, which name the address, take the key, and say where to stop.
   */
  async resume(changes?: Changes, oneStep = false): Promise<void> {
    const { run } = this.page.state;
    if ((this.endpoint ?? this.server) !== undefined && changes?.steps === undefined) return;
    return this.whenIdle(async () => ({ run: run && (await this.train(run.id, changes, oneStep)) }));
  }

  stepOnce(): Promise<void> {
    return this.resume({ steps: this.page.state.run?.config.steps }, true);
  }

  /** The step under way is dropped. Resuming repeats it exactly. */
  async pause(): Promise<void> {
    const { run, activity } = this.page.state;
    if (run && activity === 'training') markTraining(run.id, false);
    if (this.trainer || activity === 'preparing') this.page.set({ activity: 'pausing' });
    this.trainer?.stop();
    await this.stretch;
  }

  private async whenIdle(work: () => Promise<PageState['errors']>): Promise<void> {
    if (this.page.state.activity !== 'idle') return;
    this.stretch = work().then(async (errors) => {
      await this.page.refreshList();
      this.page.set({ activity: 'idle', progress: undefined, secondsPerStep: undefined, errors });
    });
    await this.stretch;
  }

  private async startNew(draft: Draft): Promise<PageState['errors']> {
    const { page } = this;
    const before = page.state.run;
    page.set({ activity: 'preparing', errors: {} });
    try {
      const id = await page.ask((manager) => manager.create(draft));
      navigator.storage?.persist?.().catch(() => {}); // asks not to be evicted, which a worker cannot
      await this.show(id);
      // A value can be spelt so that the first screen reads it otherwise. Then the run's own controls ask first.
      if (this.endpoint !== endpointIn(draft.settings) || this.server !== serverIn(draft.settings)) return {};
      const failure = this.pausing ? undefined : await this.train(id, {});
      if (failure === undefined || !(await this.discardIfEmpty(id))) return { run: failure };
      page.setRun(before);
      return { form: failure };
    } catch (error) {
      return { form: messageOf(error) };
    }
  }

  /** Of the run on show. */
  private get endpoint(): string | undefined {
    return endpointIn(this.page.state.run?.settings ?? {});
  }

  private get server(): string | undefined {
    return serverIn(this.page.state.run?.settings ?? {});
  }

  private get pausing(): boolean {
    return this.page.state.activity === 'pausing';
  }

  /** Trains until the run finishes, fails or is paused. Returns what went wrong, if anything did. */
  private async train(id: string, changes?: Changes, oneStep = false): Promise<string | undefined> {
    const trainer = new TrainerConnection();
    this.trainer = trainer;
    this.stepTimes = [];
    this.page.set({ activity: 'claiming', errors: {} });
    let ours = false;
    const letSleep = stayAwake();
    try {
      ours = await trainer.claim(id, this.page.manager);
      if (!ours) return HELD_ELSEWHERE;
      // Whoever had the lock may have trained further meanwhile, or paused the run on purpose.
      const now = await this.page.ask((manager) => manager.view(id));
      const least = lastStepOf(now) + Number(oneStep);
      if (changes) await trainer.change({ ...changes, steps: Math.max(least, changes.steps ?? now.config.steps) });
      await this.show(id);
      if (this.pausing || !(changes || isMarkedTraining(id))) return undefined;
      markTraining(id, !oneStep);
      this.page.set({ activity: 'training' });
      await trainer.train((event) => this.hear(event), oneStep ? least : undefined, {
        endpointKey: this.endpoint && this.keys.get(this.endpoint),
        hubToken: hubToken.value,
      });
      return undefined;
    } catch (error) {
      return this.pausing ? undefined : messageOf(error);
    } finally {
      if (ours || (this.pausing && !changes)) markTraining(id, false);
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
    if (event.event === 'eval' && event.step === 0) page.refreshList();
    if (event.event !== 'step') return;
    this.stepTimes = [...this.stepTimes.slice(-PACE_STEPS), performance.now() / 1000];
    const [first, count] = [this.stepTimes[0], this.stepTimes.length - 1];
    page.set({ secondsPerStep: count > 0 ? (this.stepTimes[count] - first) / count : event.seconds });
    page.refreshList();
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
