import { RESUMABLE } from '../../core/setting-marks';
import { describeEnvironment, type PresetSettings } from '../descriptor';
import { sessionsOption, urlOption } from '../outside/address-options';

/** Each episode of a trusted file may hold a process or a connection. */
const TRUSTED_AT_ONCE = 64;

/** A hub model, sized for a laptop with no GPU. */
export const OWN_SETTINGS = {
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
} satisfies PresetSettings;

export const own = describeEnvironment({
  name: 'own',
  summary: 'your own file',
  options: (z) => ({
    url: urlOption(z),
    sessions: sessionsOption(z),
    concurrency: z
      .number()
      .int()
      .min(1)
      .max(4096)
      .optional()
      .describe(
        `Episodes that your own environment may hold at once. Unset, ${TRUSTED_AT_ONCE} with \`--trust\`, and else any number.`,
      )
      .meta(RESUMABLE),
  }),
  seating({ url, sessions, concurrency }, trusted) {
    const limits = [url === undefined ? undefined : sessions, concurrency ?? (trusted ? TRUSTED_AT_ONCE : undefined)];
    const count = Math.min(...limits.filter((limit) => limit !== undefined));
    return count < Infinity ? { count, separate: false } : undefined;
  },
  origin: 'file',
  takesRows: true,
  // Whether the file has the parts for these is checked once it is loaded.
  gradesTurns: true,
  hasAnswers: true,
  keepsSkills: () => true,
  presets: {
    own: {
      label: 'Your own environment',
      about:
        'Write the tools and rewards in one file, list the tasks there or drop a table of them, and check it. A small ' +
        'language model first imitates your solution, then learns from the rewards. Your code runs here, in a sandbox.',
      settings: OWN_SETTINGS,
    },
    tools: {
      label: 'Your own tools, from reward alone',
      about:
        'Write the tools and rewards of your job, and list its tasks or drop a table of them. A small language model ' +
        'that already calls tools learns from the rewards alone, so you need no solutions. Your code runs here, in a sandbox.',
      settings: {
        model: 'ibm-granite/granite-4.0-350m',
        steps: 20,
        tasksPerStep: 8,
        groupSize: 6,
        epochs: 1,
        lora: { rank: 8, alpha: 32 },
        optimizer: { learningRate: 4e-5, warmupSteps: 3 },
        rollout: { maxTurns: 3, maxTurnTokens: 96, maxReplyTokens: 128, maxTokens: 2048, timeoutSeconds: 120 },
        eval: { every: 5, devTasks: 50, testTasks: 200 },
        engine: { arithmetic: 'int8' },
      },
    },
  },
});
