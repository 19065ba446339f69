/**
 * A two-turn task and a random model small enough to learn it from nothing. The prompt names a door, `a` or `b`.
 * Naming that door reveals a secret, `c` or `d`, and repeating the secret earns the reward. No fixed reply passes
 * more than a quarter of the tasks.
 */

import { done, named } from '../../src/envs/author';
import { fromDefinition } from '../../src/envs/from-definition';
import { resolveConfig } from '../../src/settings/resolve';
import { memorySource, randomModel } from './random-model';

export const toyDefinition = {
  tasks: (split) =>
    ['ac', 'ad', 'bc', 'bd'].map(([door, secret]) =>
      named({ id: `${split}-${door}${secret}`, data: { door, secret } }),
    ),
  state: (task) => ({ ...task, said: [] }),
  prompt: ({ task }) => task.door,
  onText(text, { state }) {
    state.said.push(text);
    if (state.said.length === 2) return done();
    return text === state.door ? state.secret : done();
  },
  grade({ state: { door, secret, said } }) {
    const success = said[0] === door && said[1] === secret;
    return { reward: Number(success), success };
  },
  solve: ({ door, secret }) => [door, secret],
};

export const toyEnvironment = () => fromDefinition(toyDefinition);

export function toyFiles() {
  const vocab = { a: 0, b: 1, c: 2, d: 3, '<s>': 4, '</s>': 5 };
  const flags = { single_word: false, lstrip: false, rstrip: false, normalized: false, special: true };
  const byteLevel = { type: 'ByteLevel', add_prefix_space: false, trim_offsets: true, use_regex: true };
  return {
    ...randomModel({ vocab_size: 6, hidden_size: 32, intermediate_size: 64, num_hidden_layers: 1, eos_token_id: 5 }),
    'tokenizer.json': JSON.stringify({
      added_tokens: ['<s>', '</s>'].map((content) => ({ id: vocab[content], content, ...flags })),
      normalizer: null,
      pre_tokenizer: byteLevel,
      post_processor: null,
      decoder: byteLevel,
      model: { type: 'BPE', vocab, merges: [] },
    }),
    'tokenizer_config.json': JSON.stringify({
      eos_token: '</s>',
      chat_template: `{% for m in messages %}{% if m.role == 'assistant' %}<s>{% endif %}{{ m.content }}</s>{% endfor %}{% if add_generation_prompt %}<s>{% endif %}`,
    }),
  };
}

export const toySource = () => memorySource(toyFiles());

export const toyConfig = (...settings) =>
  resolveConfig([
    {
      model: 'toy',
      backend: 'simd',
      steps: 30,
      tasksPerStep: 4,
      groupSize: 32,
      lora: { rank: 8, alpha: 16 },
      optimizer: { learningRate: 0.003 },
      rollout: { maxTurns: 2, maxTurnTokens: 1, maxTokens: 32 },
      eval: { every: 10 },
      engine: { threads: 1 },
    },
    ...settings,
  ]);
