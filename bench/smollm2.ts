/** Our side of the rows on the real SmolLM2-135M-Instruct. */

import * as tf from '@tensorflow/tfjs';
import type { ModelSource } from '../src/core/model-source';
import { derive } from '../src/core/seed';
import type { EpisodeJob, Simulator, Trajectory } from '../src/core/trajectory';
import { baseLayout, countOf } from '../src/model/layout';
import { loadPolicy, readShape } from '../src/model/policy';
import { Waves } from '../src/rollout/waves';
import { resolveConfig } from '../src/settings/resolve';
import { randomTokens } from '../src/speed/learning';
import type { Decoding, ScriptedStep } from '../src/speed/rows';
import { type Ready, repeating } from '../src/speed/side';
import { ONLY_STEPS, steps } from '../src/speed/steps';
import { modelSource } from '../src/store/model-files';
import { activeDevice, type Backend } from '../src/tensor/backend';
import type { Device } from '../src/tensor/device';
import { SQUARES_BLOCK } from '../src/tensor/kernels';

/** Where `servePeers` has what was installed. */
export const PEERS = '/peers';
const VOCABULARY = 49152;
const NEVER = new AbortController().signal;

/** As in peers/model.py. */
const SHORT_VOCABULARY = 4912;

const sourceIn = (folder: string): ModelSource =>
  modelSource({ name: 'SmolLM2-135M-Instruct' }, async (file) => {
    const { ok, body } = await fetch(`${PEERS}/${folder}/${file}`);
    return ok && body ? { chunks: body } : undefined;
  });
const source = sourceIn('smollm2');

/** The sequences share nothing. */
export function promptsOf({ sequences, promptTokens }: Decoding): Int32Array[] {
  return Array.from({ length: sequences }, (_, i) => randomTokens(promptTokens, VOCABULARY, derive(1, 'prompt', i)));
}

/** Greedy. In f32, the result is each sequence's first token. Two ways of rounding need not agree on it. */
export async function decoding(backend: Backend, work: Decoding): Promise<Ready> {
  const { sequences, promptTokens, newTokens, arithmetic } = work;
  const config = resolveConfig([
    { model: source.name, engine: { arithmetic }, rollout: { maxTokens: promptTokens + newTokens } },
  ]);
  const { sampler, dispose } = await loadPolicy(source, config, backend, { episodes: sequences });
  async function write(maxTokens: number): Promise<Float32Array> {
    const requests = promptsOf(work).map((tokens) => ({ tokens, maxTokens, temperature: 0, key: 0, stopTokens: [] }));
    const completions = await sampler.sample(requests, NEVER).finally(() => sampler.release());
    return Float32Array.from(completions, ({ tokens }) => tokens[0]);
  }
  const first = await write(2);
  const result = arithmetic === 'f32' ? first : undefined;
  return { amount: sequences * newTokens, result, run: repeating(() => write(newTokens)), dispose };
}

/** In bf16. The head is the embedding, so a token reads all of them. */
async function weightBytes(): Promise<number> {
  return 2 * countOf(baseLayout(await readShape(source), VOCABULARY));
}

/** Only the base's bytes count, although the adapter's are read too. */
export async function oneRow(backend: Backend, newTokens: number): Promise<Ready> {
  const work = { kind: 'decoding', sequences: 1, promptTokens: 1, newTokens, arithmetic: 'f32' } as const;
  return { ...(await decoding(backend, work)), amount: (newTokens * (await weightBytes())) / 1e9 };
}

/** Of as many bytes as the weights have, on the backend's threads. */
export async function plainRead(): Promise<Ready> {
  const device = activeDevice() as Device;
  const bytes = await weightBytes();
  // Pages that were never written would all be one page of zeros.
  const x = tf.tensor1d(new Float32Array(bytes / 4).fill(1));
  const out = device.empty([Math.ceil(x.size / SQUARES_BLOCK)]);
  const run = repeating(async () => device.kernels.sumSquares({ x, out }));
  return { amount: bytes / 1e9, run, dispose: () => tf.dispose([x, out]) };
}

/** Each task has a prompt of its own, and each episode its own replies. Every other episode succeeds. */
async function play(job: EpisodeJob, episode: number, waves: Waves, work: ScriptedStep): Promise<Trajectory> {
  const { task, key, temperature } = job;
  const vocabulary = work.shortened ? SHORT_VOCABULARY : VOCABULARY;
  let tokens = randomTokens(work.promptTokens, vocabulary, derive(1, task.id));
  const turns: Trajectory['turns'] = [];
  for (const [turn, lengths] of work.turnTokens.entries()) {
    const reply = randomTokens(turn === 0 ? 0 : work.toolTokens, vocabulary, derive(key, turn));
    const context = Int32Array.from([...tokens, ...reply]);
    const request = { tokens: context, maxTokens: lengths[episode], temperature, key, stopTokens: [] };
    const { tokens: written, logprobs, entropies } = await waves.ask(episode, request);
    const action = { role: 'assistant', content: '' } as const;
    turns.push({ start: context.length, logprobs, entropies, cut: false, failed: false, action, observation: '' });
    tokens = Int32Array.from([...context, ...written]);
  }
  waves.leave(episode);
  const outcome = { reward: episode % 2, success: episode % 2 === 1, checks: [] };
  return { task, tokens, turns, messages: [], stop: 'turns', outcome, version: 0 };
}

export async function scriptedSteps(backend: Backend, work: ScriptedStep): Promise<Ready> {
  const { tasks, rollouts, promptTokens, turnTokens, toolTokens, rank, arithmetic } = work;
  const [maxTurns, maxTurnTokens] = [turnTokens.length, Math.max(...turnTokens.flat())];
  const rollout = { maxTurns, maxTurnTokens, maxTokens: promptTokens + maxTurns * (maxTurnTokens + toolTokens) };
  const sizes = { tasksPerStep: tasks, groupSize: rollouts, lora: { rank }, rollout, engine: { arithmetic } };
  const config = resolveConfig([ONLY_STEPS, { model: source.name, method: 'grpo', epochs: 1, ...sizes }]);
  const model = work.shortened ? sourceIn('smollm2-short') : source;
  const { sampler, learner, dispose } = await loadPolicy(model, config, backend, { episodes: tasks * rollouts });
  const simulator: Pick<Simulator, 'tasks' | 'roll' | 'spell'> = {
    tasks: async () => Array.from({ length: tasks }, (_, i) => ({ id: `task ${i}`, data: null })),
    async roll(jobs) {
      const waves = new Waves(jobs.keys(), sampler, NEVER);
      const episodes = await Promise.all(jobs.map((job, episode) => play(job, episode, waves, work)));
      await waves.settled();
      sampler.release();
      return episodes;
    },
    spell: async (tokens) => tokens.map(String),
  };
  return { ...(await steps(config, backend, simulator as Simulator, learner)), dispose };
}
