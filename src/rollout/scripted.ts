/** Episodes with turns that no model wrote: a reference solution's, a teacher's, or a person's. */
import type { Message, Task } from '../core/environment';
import type { Json } from '../core/json';
import type { Completion } from '../core/policy';
import type { DemonstrationJob, Rollout } from '../core/trajectory';
import { type Actor, attempt, type World } from './episode';

export function asCompletion(whole: Int32Array, maxTokens = whole.length): Completion {
  const tokens = whole.slice(0, maxTokens);
  const zeros = new Float32Array(tokens.length);
  return { tokens, logprobs: zeros, entropies: zeros, stop: whole.length > maxTokens ? 'length' : 'stop', version: 0 };
}

/** Plays a script or the reference solution under the limits that the model has, so that what is imitated can be done. */
export function demonstrate({ task, carry, script }: DemonstrationJob, world: World): Promise<Rollout> {
  let left = script && [...script];
  const act: Actor = async (_context, maxTokens, tools) => {
    left ??= (await world.environment.solve?.(task, carry))?.slice();
    if (!left) throw new Error('The environment has no reference solution');
    const action = left.shift();
    return action && asCompletion(world.chat.write(action, tools), maxTokens);
  };
  return attempt(task, world, act, carry);
}

/** Plays `texts` as if the model had written them, however long they are. Then `then` takes over. */
export function playScript(
  task: Task,
  world: World,
  texts: readonly string[],
  then: Actor,
  carry?: Json,
): Promise<Rollout> {
  const script = [...texts];
  const act: Actor = async (context, maxTokens, tools, messages) => {
    const text = script.shift();
    if (text === undefined) return then(context, maxTokens, tools, messages);
    const action = world.chat.parseText(text, tools);
    const written: Message = action.malformed ? { role: 'assistant', content: text } : action;
    return { ...asCompletion(world.chat.write(written, tools)), action };
  };
  return attempt(task, world, act, carry);
}
