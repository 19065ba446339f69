/** Episodes with turns that no model wrote: a reference solution's, or a person's. */
import type { Message, Task } from '../core/environment';
import type { Completion } from '../core/policy';
import type { Rollout } from '../core/trajectory';
import { type Actor, attempt, type World } from './episode';

function asCompletion(whole: Int32Array, maxTokens = whole.length): Completion {
  const tokens = whole.slice(0, maxTokens);
  const zeros = new Float32Array(tokens.length);
  return { tokens, logprobs: zeros, entropies: zeros, stop: whole.length > maxTokens ? 'length' : 'stop', version: 0 };
}

/** Plays the reference solution under the limits that the model has, so that what is imitated can be done. */
export function demonstrate(task: Task, world: World): Promise<Rollout> {
  let script: Message[] | undefined;
  return attempt(task, world, async (_context, maxTokens, tools) => {
    if (!world.environment.solve) throw new Error('The environment has no reference solution');
    script ??= [...(await world.environment.solve(task))];
    const action = script.shift();
    return action && asCompletion(world.chat.write(action, tools), maxTokens);
  });
}

/** Plays `texts` as if the model had written them, however long they are. Then `then` takes over. */
export function playScript(task: Task, world: World, texts: readonly string[], then: Actor): Promise<Rollout> {
  const script = [...texts];
  return attempt(task, world, async (context, maxTokens, tools) => {
    const text = script.shift();
    if (text === undefined) return then(context, maxTokens, tools);
    const action = world.chat.parseText(text, tools);
    const written: Message = action.malformed ? { role: 'assistant', content: text } : action;
    return { ...asCompletion(world.chat.write(written, tools)), action };
  });
}
