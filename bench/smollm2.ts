/** Our side of the rows on the real SmolLM2-135M-Instruct. */
import type { ModelSource } from '../src/core/model-source';
import type { Sampler } from '../src/core/policy';
import { derive } from '../src/core/seed';
import type { EpisodeJob, Simulator, Trajectory } from '../src/core/trajectory';
import { loadPolicy } from '../src/model/policy';
import { resolveConfig } from '../src/settings/resolve';
import { randomTokens } from '../src/speed/learning';
import type { Decoding, ScriptedStep } from '../src/speed/rows';
import { type Ready, repeating } from '../src/speed/side';
import { ONLY_STEPS, steps } from '../src/speed/steps';
import { modelSource } from '../src/store/model-files';
import type { Backend } from '../src/tensor/backend';

/** Where `servePeers` has what was installed. */
export const PEERS = '/peers';
const VOCABULARY = 49152;
const NEVER = new AbortController().signal;

const source: ModelSource = modelSource({ name: 'SmolLM2-135M-Instruct' }, async (file) => {
  const { ok, body } = await fetch(`${PEERS}/smollm2/${file}`);
  return ok && body ? { chunks: body } : undefined;
});

/** The sequences share nothing. */
export function promptsOf({ sequences, promptTokens }: Decoding): Int32Array[] {
  return Array.from({ length: sequences }, (_, i) => randomTokens(promptTokens, VOCABULARY, derive(1, 'prompt', i)));
}

/** Greedy. The result is each sequence's first token. */
export async function decoding(backend: Backend, work: Decoding): Promise<Ready> {
  const { sequences, promptTokens, newTokens } = work;
  const config = resolveConfig([{ model: source.name, rollout: { maxTokens: promptTokens + newTokens } }]);
  const { sampler, dispose } = await loadPolicy(source, config, backend, { episodes: sequences });
  async function write(maxTokens: number): Promise<Float32Array> {
    const requests = promptsOf(work).map((tokens) => ({ tokens, maxTokens, temperature: 0, key: 0, stopTokens: [] }));
    const completions = await sampler.sample(requests, NEVER).finally(() => sampler.release());
    return Float32Array.from(completions, ({ tokens }) => tokens[0]);
  }
  return { amount: sequences * newTokens, result: await write(2), run: repeating(() => write(newTokens)), dispose };
}

/** Each task has a prompt of its own, and each episode its own replies. Every other episode succeeds. */
async function play(jobs: readonly EpisodeJob[], sampler: Sampler, work: ScriptedStep): Promise<Trajectory[]> {
  const episodes = jobs.map(
    ({ task }, i): Trajectory => ({
      task,
      tokens: randomTokens(work.promptTokens, VOCABULARY, derive(1, task.id)),
      turns: [],
      messages: [],
      stop: 'turns',
      outcome: { reward: i % 2, success: i % 2 === 1, checks: [] },
      version: 0,
    }),
  );
  for (let turn = 0; turn < work.turns; turn++) {
    const requests = jobs.map(({ key, temperature }, i) => {
      const reply = randomTokens(turn === 0 ? 0 : work.toolTokens, VOCABULARY, derive(key, turn));
      const tokens = Int32Array.from([...episodes[i].tokens, ...reply]);
      return { tokens, maxTokens: work.sampledTokens, temperature, key, stopTokens: [] };
    });
    for (const [i, { tokens, logprobs, entropies }] of (await sampler.sample(requests, NEVER)).entries()) {
      const action = { role: 'assistant', content: '' } as const;
      const start = requests[i].tokens.length;
      episodes[i].turns.push({ start, logprobs, entropies, cut: false, failed: false, action, observation: '' });
      episodes[i].tokens = Int32Array.from([...requests[i].tokens, ...tokens]);
    }
  }
  return episodes;
}

export async function scriptedSteps(backend: Backend, work: ScriptedStep): Promise<Ready> {
  const { tasks, rollouts, promptTokens, turns, sampledTokens, toolTokens, rank } = work;
  const rollout = {
    maxTurns: turns,
    maxTurnTokens: sampledTokens,
    maxTokens: promptTokens + turns * (sampledTokens + toolTokens),
  };
  const sizes = { tasksPerStep: tasks, groupSize: rollouts, lora: { rank }, rollout };
  const config = resolveConfig([ONLY_STEPS, { model: source.name, method: 'grpo', epochs: 1, ...sizes }]);
  const { sampler, learner, dispose } = await loadPolicy(source, config, backend, { episodes: tasks * rollouts });
  const simulator: Pick<Simulator, 'tasks' | 'roll' | 'spell'> = {
    tasks: async () => Array.from({ length: tasks }, (_, i) => ({ id: `task ${i}`, data: null })),
    roll: (jobs) => play(jobs, sampler, work).finally(() => sampler.release()),
    spell: async (tokens) => tokens.map(String),
  };
  return { ...(await steps(config, backend, simulator as Simulator, learner)), dispose };
}
