/** What a user can do to the page, and how its address follows. Components only show the state and call this. */
import { messageOf } from '../../core/errors';
import type { Plan } from '../../settings/plan';
import { DEFAULT_PRESET, JOBS } from '../../settings/presets';
import { environmentOf } from '../jobs';
import type { Draft } from '../workers/draft';
import { lastShown, markTraining } from './bookmarks';
import { forget, type Kept, kept } from './kept';
import { hashOf, type Link, parseLink, type Route, samePlan, type View } from './link';
import { watchOtherTabs } from './other-tabs';
import { ownFolder, ownSource } from './own-source';
import { type Fork, forkOf, Page, type PageState } from './page-state';
import { Training } from './training';

export interface PageProps {
  state: PageState;
  controller: Controller;
}

const DEFAULT_PLAN: Plan = { preset: DEFAULT_PRESET, settings: {} };
/** Marks the entries of the history that this page wrote. Any other came from a link. */
const OURS = 'rehearse';

/** The settings of a job that is not on show. Those of the job on show are in the address. */
const settingsOfJob = (preset: string): Kept<Plan['settings']> => kept(`job/${preset}/settings`, {});

function draftOf(plan: Plan): Draft {
  const hasEditor = [JOBS[plan.preset].environment, environmentOf(plan)].every((each) => each?.origin === 'file');
  return { ...plan, data: [], ...(hasEditor && { source: ownSource(), ownFolder: ownFolder() }) };
}

export class Controller {
  readonly page: Page;
  readonly training: Training;
  /** Each job keeps its draft, so that a look at another loses nothing. */
  private readonly drafts = new Map<string, Draft>();

  /** The hash as the page last wrote or read it. */
  private address = location.hash;
  /** The page was opened by a link with settings, and not by a reload. */
  readonly followedLink: boolean;

  constructor(onChange: (state: PageState) => void) {
    const { view, item, plan, hide, problem } = parseLink(location.hash);
    this.followedLink = history.state !== OURS && (plan ?? problem) !== undefined;
    const shown = lastShown();
    const state: PageState = {
      route: { view, item },
      hide,
      draft: draftOf(plan ?? DEFAULT_PLAN),
      runs: [],
      activity: !problem && shown ? 'opening' : 'idle',
      errors: { form: problem },
    };
    this.page = new Page(state, () => {
      this.writeAddress();
      onChange(this.page.state);
    });
    this.training = new Training(this.page);
    addEventListener('hashchange', () => this.follow(parseLink(location.hash)));
  }

  /**
   * Shows the last run, and goes on with it if it was training when the page went away. A link shows it only if it has
   * the link's settings, and never sets it going.
   */
  async load(): Promise<void> {
    const { page } = this;
    const opening = page.state.activity === 'opening';
    try {
      const about = await page.ask((manager) => manager.about());
      await page.refreshList();
      const last = opening ? page.state.runs.find(({ id, header }) => header && id === lastShown()) : undefined;
      const view = last && (await this.onRuns(() => page.ask((manager) => manager.view(last.id))));
      const wanted = view && (!this.followedLink || (await this.asksFor(this.plan(), view.plan)));
      if (opening) page.setRun(wanted ? view : undefined);
      page.set({ about });
    } catch (error) {
      page.setErrors({ page: messageOf(error) });
    }
    if (opening) page.set({ activity: 'idle' });
    const resuming = opening && !this.followedLink ? this.training.resumeAfterReload() : undefined;
    watchOtherTabs(page);
    await resuming;
  }

  /** The address of a view, with the settings on show. */
  href(view: View, item = ''): string {
    return hashOf({ view, item, plan: this.plan(), hide: this.page.state.hide });
  }

  go(view: View, item = ''): void {
    history.pushState(OURS, '', this.href(view, item));
    this.address = location.hash;
    this.page.set({ route: { view, item } });
  }

  plan(): Plan {
    const { run, draft } = this.page.state;
    return run?.plan ?? { preset: draft.preset, settings: draft.settings };
  }

  /** The form's error goes, since it was about the form as it stood. */
  edit(change: Partial<Draft>): void {
    const { draft, errors } = this.page.state;
    this.page.set({ draft: { ...draft, ...change }, errors: { ...errors, form: undefined } });
  }

  chooseJob(preset: string): void {
    const { draft } = this.page.state;
    this.drafts.set(draft.preset, draft);
    settingsOfJob(draft.preset).set(draft.settings);
    const next = this.drafts.get(preset) ?? draftOf({ preset, settings: settingsOfJob(preset).get() });
    // The jobs that have the editor share its text.
    this.page.set({ draft: { ...draftOf(next), data: next.data }, errors: {} });
  }

  /** Back to the untrained agent, with the run's settings and data. The run stays saved. */
  async reset(): Promise<void> {
    await this.training.pause();
    const { run } = this.page.state;
    if (!run) return;
    const data = await this.page.ask((manager) => manager.dataFiles(run.id)).catch(() => []);
    if (this.page.state.activity !== 'idle') return;
    this.page.set({ draft: { ...run.plan, data }, errors: {} });
    this.page.setRun(undefined);
  }

  fork(fork: Fork): void {
    this.setFork(fork);
    this.go('try');
  }

  /** What was played from the fork before it is dropped. */
  setFork(fork: Fork | undefined): void {
    const { run } = this.page.state;
    if (!run) return;
    forget(`run/${run.id}/fork`);
    forkOf(run.id).set(fork);
    this.page.set({ fork });
  }

  /** Returns whether the run is now on show. */
  async open(id: string): Promise<boolean> {
    const run = await this.onRuns(() => this.page.ask((manager) => manager.view(id)));
    if (!run || !['idle', 'opening'].includes(this.page.state.activity)) return false;
    this.page.setRun(run);
    this.page.set({ errors: {} });
    return true;
  }

  async delete(id: string): Promise<void> {
    await this.onRuns(async () => {
      await this.page.ask((manager) => manager.delete(id));
      markTraining(id, undefined);
      forget(`run/${id}/`);
      if (this.page.state.run?.id === id) this.page.setRun(undefined);
    });
  }

  /** Work on the saved runs. A failure is shown beside their list, and gives `undefined`. */
  async onRuns<Result>(work: () => Promise<Result>): Promise<Result | undefined> {
    this.page.setErrors({ list: undefined });
    const result = await work().catch((error) => void this.page.setErrors({ list: messageOf(error) }));
    await this.page.refreshList();
    return result;
  }

  /** A link with other settings leads to its first screen. Going back only changes the view. */
  private async follow({ view, item, plan, hide, problem }: Link): Promise<void> {
    const route: Route = { view, item };
    this.address = location.hash;
    if (history.state === OURS) return this.page.set({ route });
    const shown = this.plan();
    this.page.set({ route, hide });
    if (problem) this.page.setErrors({ form: problem, run: problem });
    if (!plan || samePlan(plan, shown) || (await this.asksFor(plan, shown))) return;
    await this.training.pause();
    this.page.set({ draft: draftOf(plan), errors: {} });
    this.page.setRun(undefined);
  }

  private asksFor(wanted: Plan, plan: Plan): Promise<boolean> {
    return this.page.ask((manager) => manager.asksFor(wanted, plan)).catch(() => false);
  }

  private writeAddress(): void {
    if (location.hash !== this.address) return; // the user has moved, and `hashchange` is on its way
    const { route, hide, run } = this.page.state;
    const plan = this.plan();
    const plain = !run && hide.length === 0 && samePlan(plan, DEFAULT_PLAN);
    const hash = hashOf({ ...route, hide, plan: plain ? undefined : plan });
    if (hash !== location.hash || history.state !== OURS) history.replaceState(OURS, '', hash);
    this.address = location.hash;
  }
}
