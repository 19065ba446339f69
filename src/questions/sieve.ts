/** Which of a model's questions are worth training on. */
import type { Dataset, Passage, Question } from '../core/dataset';
import type { Environment, Task } from '../core/environment';
import type { SearchOptions } from '../envs/search';
import { searchEnvironment } from '../envs/search';
import { contains } from '../envs/search/answers';
import { splitTasks } from '../envs/search/tasks';
import { succeeds } from '../rollout/dry-run';
import { Repeats } from './repeats';

const MAX_ANSWER_WORDS = 8;

/** In the order that they are checked. */
export const REASONS = {
  failed: 'the request failed',
  unreadable: 'the reply was no question with an answer',
  long: `the answer has more than ${MAX_ANSWER_WORDS} words`,
  ungrounded: 'the answer is not in the passage',
  trivial: 'the question gives its answer away',
  duplicate: 'it repeats another question',
  unsolvable: 'a search for the question does not find the answer',
  heldOut: 'it falls in dev or test',
};
export type Reason = keyof typeof REASONS;

export class Sieve {
  private readonly environment: Environment;
  private readonly training = new Repeats({ alone: 0.7, withSameAnswer: 0.4 });
  /** A repeat of one of these would spoil an evaluation, so a faint likeness is enough. */
  private readonly heldOut = new Repeats({ alone: 0.5, withSameAnswer: 0 });

  constructor({ questions, passages }: Dataset, options: SearchOptions) {
    this.environment = searchEnvironment({ questions: [], passages }, options);
    const { train, dev, test } = splitTasks({ questions, passages });
    for (const { data } of train) this.training.add(data);
    for (const { data } of [...dev, ...test]) this.heldOut.add(data);
  }

  /** Why `candidate` is dropped. If it is not, it counts as given from now on. */
  async objection(candidate: Question, { title, text }: Passage): Promise<Reason | undefined> {
    const [answer] = candidate.answers;
    const { train, dev, test } = splitTasks({ questions: [candidate], passages: [] });
    const [task] = [...train, ...dev, ...test];
    if (answer.split(/\s+/).length > MAX_ANSWER_WORDS) return 'long';
    if (!contains(`${title}: ${text}`, answer)) return 'ungrounded';
    if (contains(candidate.question, answer) || (await succeeds(this.environment, task, []))) return 'trivial';
    if (this.heldOut.has(candidate) || this.training.has(candidate)) return 'duplicate';
    if (!(await this.isSolvable(task))) return 'unsolvable';
    if (train.length === 0) return 'heldOut';
    this.training.add(candidate);
    return undefined;
  }

  /** The reference solution knows the answer, so success alone proves nothing: its search must have shown it too. */
  private async isSolvable(task: Task): Promise<boolean> {
    const episode = await this.environment.open(task);
    await episode.start();
    for (const action of (await this.environment.solve?.(task)) ?? []) await episode.step(action);
    const { success, checks } = await episode.finish();
    return success && checks.every(({ passed }) => passed);
  }
}
