/** Pretraining conversations. They come from many editions that disagree, so a fact must be read and not recalled. */
import type { Conversation, Corpus } from '../../core/corpus';
import type { Environment, Task } from '../../core/environment';
import { derive } from '../../core/seed';
import { type SearchOptions, searchEnvironment } from '../search';
import { demonstrate } from './demonstrators';
import { drawEdition, type Edition } from './edition';
import { pick } from './entries';

const EDITION_KEYS = Array.from({ length: 256 }, (_, index) => derive(index, 'corpus edition'));
const SCALE = 0.2;
/** One whole entry a search. */
const OPTIONS: SearchOptions = { results: 1, passageWords: 50 };

interface Stage {
  edition: Edition;
  environment: Environment;
  tasks: Task[];
}

async function buildStage(key: number): Promise<Stage> {
  const edition = drawEdition(key, SCALE);
  const environment = searchEnvironment(edition.dataset, OPTIONS);
  // The wording alone decides a question's split, so what is `train` here is held out in no edition.
  return { edition, environment, tasks: await environment.tasks('train') };
}

export function encyclopediaCorpus(): Corpus {
  const stages = new Map<number, Promise<Stage>>();
  return async (key): Promise<Conversation> => {
    const editionKey = pick(EDITION_KEYS, derive(key, 'edition'));
    const stage = stages.get(editionKey) ?? buildStage(editionKey);
    stages.set(editionKey, stage);
    const { edition, environment, tasks } = await stage;

    const task = pick(tasks, derive(key, 'task'));
    const episode = await environment.open(task);
    const { messages, tools } = await episode.start();
    for (const turn of demonstrate(edition.quizOf(task), derive(key, 'demonstrator'))) {
      const { reply } = await episode.step(turn);
      messages.push(turn, ...reply);
    }
    return { messages, tools };
  };
}
