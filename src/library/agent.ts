/** A model at one checkpoint, which writes a turn at a time with no environment around it. */

import { contextOf } from '../agent/context';
import { createChatFormat } from '../chat';
import { readChatFiles } from '../chat/read-files';
import { InputError } from '../core/errors';
import type { Checkpoint, RunHeader } from '../core/run-store';
import { derive } from '../core/seed';
import { loadPolicy } from '../model/policy';
import { type Job, policySettings, startBackend } from '../run/session';
import { checkSameModel } from '../settings/resume';
import { readRequest } from './conversation';
import type { Agent } from './types';

/** The model lasts as long as its worker or process. Make one call at a time. */
export async function openAgent(
  job: Omit<Job, 'dataset'>,
  checkpoint?: Checkpoint,
  header?: RunHeader,
): Promise<Agent['reply']> {
  const { config, platform, signal, emit } = job;
  const source = await platform.openModel(config.model, config.revision);
  await checkSameModel(header, source);
  const chat = createChatFormat(await readChatFiles(source), config.chat);
  const { learner, sampler } = await loadPolicy(source, policySettings(config), await startBackend(config, platform), {
    episodes: 1,
    signal,
    onProgress: (detail, done, total) => emit({ event: 'progress', phase: 'load', detail, done, total }),
  });
  if (checkpoint) learner.restore(checkpoint.learner);

  const noted = new Set<string>();
  function note(text: string): void {
    if (!noted.has(text)) emit({ event: 'warning', step: 0, code: 'unused-data', message: `In agent.reply, ${text}.` });
    noted.add(text);
  }

  return async (given, options = {}) => {
    const { messages, tools, ...sampling } = readRequest(given, options, note);
    const { temperature = 0, seed = 0, maxTokens = config.rollout.maxTurnTokens } = sampling;
    const tokens = contextOf(chat, messages, tools, note);
    const room = config.rollout.maxTokens - tokens.length;
    if (room < 1) {
      throw new InputError(
        `These messages take ${tokens.length} tokens, and the agent has room for ${config.rollout.maxTokens}. Shorten them, or load it with a higher rollout.maxTokens.`,
      );
    }
    const key = derive(config.seed, 'reply', seed);
    const request = { tokens, maxTokens: Math.min(maxTokens, room), temperature, key, stopTokens: chat.stopTokens };
    const [turn] = await sampler.sample([request], signal);
    return { ...chat.parse(turn.tokens, tools), role: 'assistant', truncated: turn.stop === 'length' };
  };
}
