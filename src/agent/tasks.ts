/** Finds the task in which a user's message is played. See "Whose task it is" in docs/guides/agent.md. */
import type { RunConfig } from '../core/config';
import { ASKED, type Environment, type Task } from '../core/environment';
import { InputError } from '../core/errors';
import { type JsonObject, objectIn } from '../core/json';
import { descriptorOf } from '../envs/list';
import { type Sample, sampleOpenings, textAt, userText, type Wording, wordingOf } from '../rollout/briefing';
import { wrapped } from './spec';

export interface Posed {
  task: Task;
  /** Takes the place of the task's own prompt, where the task has no field for it. */
  prompt?: string;
}

const HELD_OUT_FIRST = ['test', 'dev', 'train', 'challenge'] as const;
const EXAMPLES = 3;

export class ChatTasks {
  private constructor(
    private readonly all: Task[],
    private readonly samples: Sample[],
    private readonly wording?: Wording & { blank?: JsonObject; id?: string },
    private readonly chosen?: Task,
  ) {}

  /** `chosen` is a task's id, or its place among those of `train`. */
  static async of(environment: Environment, { env }: RunConfig, chosen?: string): Promise<ChatTasks> {
    const { asking, origin } = descriptorOf(env);
    const all: Task[] = [];
    for (const split of HELD_OUT_FIRST) for (const task of await environment.tasks(split)) all.push(task);
    const train = await environment.tasks('train');
    const task =
      all.find(({ id }) => id === chosen) ?? (/^\d+$/.test(chosen ?? '') ? train[Number(chosen)] : undefined);
    if (chosen !== undefined && !task)
      throw new InputError(`This job has no task "${chosen}". Give an id, or a number below ${train.length}.`);
    // A server may take seconds to set each task up.
    const samples = await sampleOpenings(environment, origin === 'server' ? 1 : undefined);
    return new ChatTasks(
      all,
      samples,
      asking ? { ...asking, id: ASKED, before: '', after: '' } : wordingOf(samples),
      task,
    );
  }

  /** Things to ask, from held-out tasks where they can be had without opening one. */
  get examples(): string[] {
    const { wording, all, samples } = this;
    const texts = wording
      ? all.flatMap((task) => textAt(task, wording.field) ?? [])
      : samples.map(({ opening }) => userText(opening));
    return [...new Set(texts)].slice(0, EXAMPLES);
  }

  /** A message that is word for word a task's is that task. Any other is asked in the world of `base`. */
  pose(text: string, base = this.chosen): Posed {
    const { wording, all, samples } = this;
    const world = base ?? samples[0].task;
    if (!wording) {
      const same = base ? undefined : samples.find(({ opening }) => userText(opening) === text);
      return { task: same?.task ?? world, prompt: text };
    }
    // A user's own code may look things up by the task's id.
    const { field, before, after, blank, id = world.id } = wording;
    const whole = wrapped(wording, text);
    const asked = whole.slice(before.length, whole.length - after.length);
    const same = (base ? [base] : all).find((task) => textAt(task, field) === asked);
    const data = field === undefined ? asked : { ...objectIn(world.data), ...blank, [field]: asked };
    return { task: same ?? { id, data } };
  }
}
