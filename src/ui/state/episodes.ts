import type { EpisodesEvent } from '../../core/events';
import type { EpisodesKey, RunView } from '../workers/run-view';
import type { PageProps } from './controller';
import type { Fork } from './page-state';

/** How a view gets at a run's transcripts. Without `onFork`, they can only be read. */
export interface EpisodeSource {
  read(key: EpisodesKey): Promise<EpisodesEvent | undefined>;
  onFork?(fork: Fork): void;
}

/** For a run that is saved in this browser. */
export function episodesOf({ run, state, controller }: PageProps & { run: RunView }): EpisodeSource {
  return {
    read: (key) => controller.page.ask((manager) => manager.episodes(run.id, key)),
    onFork: state.hide.includes('try') ? undefined : (fork) => controller.fork(fork),
  };
}
