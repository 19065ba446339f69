/** Episodes with turns that no model wrote: a reference solution's, a teacher's, or a person's. */
import type { ChatFormat } from '../core/chat';
import type { Message, ToolSchema } from '../core/environment';
import type { Completion } from '../core/policy';
import type { DemonstrationJob, Rollout } from '../core/trajectory';
import { type Actor, attempt, type World } from './episode';

export function asCompletion(whole: Int32Array, maxTokens = whole.length): Completion {
  const tokens = whole.slice(0, maxTokens);
  const zeros = new Float32Array(tokens.length);
  return { tokens, logprobs: zeros, entropies: zeros, stop: whole.length > maxTokens ? 'length' : 'stop', version: 0 };
}

/** Plays a script or the reference solution under the limits that the model has, so that what is imitated can be done. */
export async function demonstrate(
  { task, carry, script, deployment }: DemonstrationJob,
  world: World,
): Promise<Rollout> {
  const environment = deployment === undefined ? world.environment : world.environment.inRandomDeployment?.(deployment);
  if (!environment) return { task, fault: 'The environment has no other deployments' };
  let left = script && [...script];
  const act: Actor = async (_context, maxTokens, tools) => {
    left ??= (await environment.solve?.(task, carry))?.slice();
    if (!left) throw new Error('The environment has no reference solution');
    const action = left.shift();
    return action && asCompletion(world.chat.write(action, tools), maxTokens);
  };
  return attempt(task, { ...world, environment }, act, carry);
}

/** `text` as if the model had written it, however long it is. */
export function typedTurn(text: string, chat: ChatFormat, tools?: ToolSchema[]): Completion & { action: Message } {
  const action = chat.parseText(text, tools);
  const written: Message = action.malformed ? { role: 'assistant', content: text } : action;
  return { ...asCompletion(chat.write(written, tools)), action };
}

/** Takes `texts` as its turns, and then leaves the episode to `then`. */
export function typing(texts: readonly string[], chat: ChatFormat, then: Actor): Actor {
  const script = [...texts];
  return async (context, maxTokens, tools, messages) => {
    const text = script.shift();
    return text === undefined ? then(context, maxTokens, tools, messages) : typedTurn(text, chat, tools);
  };
}
