/** Finds what an environment tells its agent, from the openings of a few tasks. */
import type { Briefing } from '../core/agent-spec';
import type { Environment, Opening, Task } from '../core/environment';
import { InputError } from '../core/errors';
import { objectIn } from '../core/json';

export interface Sample {
  task: Task;
  opening: Opening;
}

/** Where a task holds what its user asks, and the words that the prompt puts around that. */
export interface Wording {
  /** Unset if the task is that text and no more. */
  field?: string;
  before: string;
  after: string;
}

const SAMPLES = 3;
/** A shorter value, such as a name or a number, only fills a gap in the environment's own question. */
const SENTENCE = /\S+\s+\S+\s+\S/;

export const userText = ({ messages }: Opening): string =>
  messages.findLast(({ role }) => role === 'user')?.content ?? '';

export function textAt({ data }: Task, field?: string): string | undefined {
  const value = field === undefined ? data : objectIn(data)[field];
  return typeof value === 'string' ? value : undefined;
}

/** Of the first training tasks that can be opened. If none of them can, it throws the first one's fault. */
export async function sampleOpenings(environment: Environment, most = SAMPLES): Promise<Sample[]> {
  const [samples, faults]: [Sample[], unknown[]] = [[], []];
  for (const task of (await environment.tasks('train')).slice(0, most)) {
    try {
      const episode = await environment.open(task);
      // The grade of an episode with no turns is of no use here, and may fail.
      samples.push({ task, opening: await episode.start().finally(() => episode.finish().catch(() => {})) });
    } catch (fault) {
      faults.push(fault);
    }
  }
  if (samples.length === 0) throw faults[0] ?? new InputError('This job has no tasks to train on. Check its data.');
  return samples;
}

/** There is one if every prompt is the same but for one text of its task. */
export function wordingOf(samples: readonly Sample[]): Wording | undefined {
  if (new Set(samples.map(({ opening }) => userText(opening))).size < 2) return undefined;
  const [first] = samples;
  for (const field of [undefined, ...Object.keys(objectIn(first.task.data))]) {
    const texts = samples.map(({ task }) => textAt(task, field));
    if (!texts.every((text): text is string => Boolean(text))) continue;
    const [before, after] = userText(first.opening).split(texts[0]);
    if (!samples.every(({ opening }, i) => userText(opening) === before + texts[i] + after)) continue;
    if (before + after === '' || texts.every((text) => SENTENCE.test(text))) return { field, before, after };
  }
  return undefined;
}

export function briefingOf(samples: readonly Sample[]): Briefing {
  const told = samples.map(({ opening: { messages, tools = [] } }) => ({
    system: messages.find(({ role }) => role === 'system')?.content,
    tools,
  }));
  const { before = '', after = '' } = wordingOf(samples) ?? {};
  return { ...told[0], user: { before, after }, varies: new Set(told.map((each) => JSON.stringify(each))).size > 1 };
}
