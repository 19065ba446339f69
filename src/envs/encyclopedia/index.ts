/** A generated encyclopedia of invented facts: search that needs no download, and a corpus to pretrain a model for it. */
import type { Dataset } from '../../core/dataset';
import { ASKED, type Environment, type Episode, type Message, type Outcome, type Task } from '../../core/environment';
import { derive } from '../../core/seed';
import type { Builder } from '../descriptor';
import { type SearchOptions, searchEnvironment } from '../search';
import { NO_ANSWER } from '../search/answers';
import type { encyclopedia as descriptor } from './descriptor';
import { drawEdition, type Edition, searchThenSay } from './edition';

export { encyclopediaCorpus as corpus } from './corpus';

const SHIPPED_SEED = 0;

function fullEdition(seed: number): Edition {
  return drawEdition(derive(seed, 'full edition'), 1);
}

export function encyclopedia(seed: number): Dataset {
  return fullEdition(seed).dataset;
}

/** The search environment on the shipped edition, with solutions that take every hop, and success by kind. */
export function encyclopediaEnvironment(options: SearchOptions): Environment {
  const { dataset, quizOf } = fullEdition(SHIPPED_SEED);
  const search = searchEnvironment(dataset, options);
  return {
    ...search,
    async open(task: Task): Promise<Episode> {
      const episode = await search.open(task);
      if (task.id === ASKED) return episode;
      const { kind } = quizOf(task);
      return {
        ...episode,
        async finish(): Promise<Outcome> {
          const outcome = await episode.finish();
          return { ...outcome, metrics: { ...outcome.metrics, [`success/${kind}`]: Number(outcome.success) } };
        },
      };
    },
    async solve(task: Task): Promise<Message[]> {
      const { trail, answer } = quizOf(task);
      return searchThenSay(trail, answer ?? NO_ANSWER);
    },
  };
}

export const build: Builder<typeof descriptor> = encyclopediaEnvironment;
