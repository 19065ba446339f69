/** All that the page shows, and the one place where it changes. */

import type { Remote } from 'comlink';
import type { EpisodePlace } from '../../check/fork';
import { messageOf } from '../../core/errors';
import type { ProgressEvent } from '../../core/events';
import type { Draft } from '../workers/draft';
import type { About, RunManager, RunSummary } from '../workers/manager';
import type { RunView } from '../workers/run-view';
import { connectManager } from '../workers/workers';
import { rememberShown } from './bookmarks';
import { type Kept, kept } from './kept';
import type { Route } from './link';

/** An episode to take up in Try it. */
export interface Fork {
  task: string;
  place: EpisodePlace;
  /** The turns before the fork, and the one to edit. */
  turns: string[];
  action: string;
  /** The step whose weights wrote it. */
  step: number;
}

/** The fork that a run has open in Try it. */
export const forkOf = (id: string): Kept<Fork | undefined> => kept<Fork | undefined>(`run/${id}/fork`, undefined);

export interface PageState {
  route: Route;
  hide: string[];
  /** The next run. */
  draft: Draft;
  about?: About;
  runs: RunSummary[];
  /** The run on show. While the page trains, it is the one being trained. */
  run?: RunView;
  /** `opening` looks for the last run, `preparing` comes before a new run exists, and `claiming` waits for its lock. */
  activity: 'opening' | 'idle' | 'preparing' | 'claiming' | 'training' | 'pausing';
  /** Another tab is training the run on show. */
  elsewhere?: boolean;
  progress?: ProgressEvent;
  fork?: Fork;
  /** Each is shown beside what it is about. */
  errors: { page?: string; form?: string; run?: string; list?: string };
}

/** That of the run on show, or else of the first screen's job. */
export function modelOnShow({ run, draft, about }: PageState): string | undefined {
  return run?.config.model ?? (draft.folder ? 'local:' : draft.settings.model || about?.presets[draft.preset].model);
}

export class Page {
  readonly manager = connectManager();

  constructor(
    public state: PageState,
    private readonly onChange: () => void,
  ) {}

  set(change: Partial<PageState>): void {
    this.state = { ...this.state, ...change };
    this.onChange();
  }

  setErrors(errors: PageState['errors']): void {
    this.set({ errors: { ...this.state.errors, ...errors } });
  }

  ask<Result>(question: (manager: Remote<RunManager>) => Promise<Result>): Promise<Result> {
    return this.manager.call(question);
  }

  setRun(run: RunView | undefined): void {
    rememberShown(run?.id ?? '');
    this.set({ run, elsewhere: false, fork: run && forkOf(run.id).get() });
  }

  async refreshList(): Promise<void> {
    try {
      this.set({ runs: await this.ask((manager) => manager.list()) });
    } catch (error) {
      this.setErrors({ list: messageOf(error) });
    }
  }
}
