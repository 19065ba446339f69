/** Named starting points for a run's settings. */
import type { Settings } from '../core/config';
import { InputError } from '../core/errors';

/** A bundled model is small enough to trace every group, and to keep checkpoints to branch from. */
const demo = {
  tasksPerStep: 16,
  groupSize: 8,
  tracedGroups: 16,
  keptCheckpoints: 7,
  lora: { rank: 8, alpha: 16 },
};

const assistant = {
  model: 'bundled:assistant-v1',
  ...demo,
  optimizer: { learningRate: 3e-3, decayAfter: 30 },
  rollout: { maxTurns: 3, maxTurnTokens: 96, maxReplyTokens: 96, maxTokens: 384 },
  eval: { every: 2 },
  env: { name: 'assistant', scenarios: 'core', briefing: false },
} satisfies Settings;

export const PRESETS = {
  /** The bundled model, fitted to one household's rules. It downloads nothing. */
  assistant,
  /**
   * The same with SAGE, whose warm start teaches the model to write functions and to call those that it is given. A skill
   * that turns out not to fit costs a fourth turn, and on fewer tasks the model recalls arguments instead of copying them.
   */
  skills: {
    ...assistant,
    method: 'sage',
    syntheticTasks: 216,
    rollout: { ...assistant.rollout, maxTurns: 4, maxTokens: 512 },
    warmStart: { demonstrations: 432, batchSize: 8, learningRate: 5e-3 },
  },
  /** The bundled search model, on a generated encyclopedia. It downloads nothing. */
  search: {
    model: 'bundled:search-v1',
    ...demo,
    optimizer: { learningRate: 2e-3 },
    rollout: { maxTurns: 4, maxTurnTokens: 24, maxReplyTokens: 96, maxTokens: 384 },
    eval: { every: 3 },
    env: { name: 'encyclopedia', results: 1 },
  },
  /** A hub model on the user's questions and passages, sized for a laptop with no GPU. */
  'search-qa': {
    model: 'HuggingFaceTB/SmolLM2-135M-Instruct',
    tasksPerStep: 12,
    groupSize: 8,
    epochs: 1,
    minibatches: 3,
    optimizer: { learningRate: 3e-4 },
    rollout: { temperature: 0.8, maxTurns: 3, maxTurnTokens: 32, maxReplyTokens: 256, maxTokens: 512 },
    warmStart: { demonstrations: 24, batchSize: 2, learningRate: 1e-3 },
    eval: { every: 10, devTasks: 100, testTasks: 400 },
    env: { name: 'search', results: 1, passageWords: 50 },
  },
  /** A hub model that calls tools, on the user's database and questions. It learns from reward alone. */
  sql: {
    model: 'ibm-granite/granite-4.0-350m',
    steps: 40,
    curriculum: 'adaptive',
    tasksPerStep: 8,
    groupSize: 8,
    epochs: 1,
    tracedGroups: 0,
    lora: { rank: 8, alpha: 32 },
    optimizer: { learningRate: 1.2e-4, warmupSteps: 5, decayAfter: 40 },
    rollout: {
      temperature: 1.1,
      maxTurns: 2,
      maxTurnTokens: 96,
      maxReplyTokens: 96,
      maxTokens: 2048,
      timeoutSeconds: 600,
    },
    reward: { parts: 'reward=1, first_try=0.2' },
    eval: { every: 10, devTasks: 100, testTasks: 400 },
    env: { name: 'sql', results: 5 },
  },
  /** A hub model in the user's own environment, sized for a laptop with no GPU. */
  own: {
    model: 'HuggingFaceTB/SmolLM2-135M-Instruct',
    steps: 10,
    tasksPerStep: 8,
    groupSize: 8,
    epochs: 1,
    minibatches: 2,
    optimizer: { learningRate: 1e-4 },
    rollout: { maxTurns: 4, maxTurnTokens: 64, maxReplyTokens: 128, maxTokens: 640 },
    warmStart: { demonstrations: 24, batchSize: 2, learningRate: 1e-3 },
    eval: { every: 5, devTasks: 50, testTasks: 200 },
    env: { name: 'own' },
  },
} satisfies Record<string, Settings>;

export const DEFAULT_PRESET = 'assistant';

/** A warning, if the model is one that an environment of the user's own is lost on. */
export function cannotReadOwnText(model: string): string | undefined {
  if (!model.startsWith('bundled:')) return undefined;
  return `${model} knows only the words of its own demo, and cannot read your text. Choose a hub model, such as ${PRESETS.own.model}.`;
}

export function presetSettings(name: string = DEFAULT_PRESET): Settings {
  if (Object.hasOwn(PRESETS, name)) return PRESETS[name as keyof typeof PRESETS];
  throw new InputError(`There is no preset "${name}". Choose from: ${Object.keys(PRESETS).join(', ')}.`);
}
