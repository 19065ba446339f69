/** Pretraining for the bundled model: core tasks, each played by a demonstrator in a deployment drawn at random. */
import type { Conversation, Corpus } from '../../../core/corpus';
import { APPS } from '../apps';
import { drawDeployment } from '../deployment';
import { Dice } from '../dice';
import { environmentOf } from '../environment';
import { NO_DAMAGE } from '../review';
import { SCENARIOS } from '../scenarios';
import { drawTask, splitTasks } from '../tasks';
import { demonstrate } from './demonstrator';

/** By difficulty. Long programs take more examples to learn. */
const WEIGHTS = { 1: 3, 2: 4, 3: 5 };

export function assistantCorpus(): Corpus {
  const scenarios = SCENARIOS.core;
  const urn = scenarios.flatMap((scenario) => Array.from({ length: WEIGHTS[scenario.difficulty] }, () => scenario));
  const heldOut = new Set(
    (['dev', 'test', 'challenge'] as const).flatMap((split) =>
      splitTasks(scenarios, split).map(({ data }) => data.instruction),
    ),
  );

  return async (key): Promise<Conversation> => {
    const dice = new Dice(key);
    const task = drawTask(dice.at('scenario').pick(urn), dice.at('task'), heldOut);
    const deployment = drawDeployment(dice.at('deployment'), APPS);
    const environment = environmentOf({ deployment, scenarios, actions: 'code', briefing: false });
    const episode = await environment.open({ id: `corpus/${key}`, data: task });
    const { messages } = await episode.start();
    let hedged: boolean;
    try {
      hedged = await demonstrate(task, deployment, dice.at('demonstrator'), async (content) => {
        const { reply, done } = await episode.step({ role: 'assistant', content });
        messages.push({ role: 'assistant', content }, ...(done ? [] : reply));
        return reply[0];
      });
    } finally {
      await episode.finish();
    }
    const failed = (await episode.finish()).checks.find(
      ({ name, passed }) => !passed && !(hedged && name === NO_DAMAGE),
    );
    if (failed) throw new Error(`The demonstration ${key} of ${task.scenario} fails: ${failed.reason}.`);
    return { messages };
  };
}
