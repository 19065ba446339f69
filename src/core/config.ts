/** Every setting of a run, with its meaning, range and default. */
import { z } from 'zod';
import { InputError } from './errors';

/** Characters in a user's environment. It is stored in the run's header. */
export const MAX_SOURCE_LENGTH = 1_000_000;

const count = (min: number, max: number): z.ZodNumber => z.number().int().min(min).max(max);
const rate = z.number().positive().max(1);
const price = z.number().min(0).max(1e9).optional();
const taskIds = (split: string): z.ZodOptional<z.ZodString> =>
  z.string().optional().describe(`The ids of AppWorld’s tasks for \`${split}\`, with commas between.`);

export const runConfigSchema = z.strictObject({
  model: z.string().min(1).describe('A Hugging Face id, a folder with the same files, or `bundled:NAME`.'),
  revision: z.string().min(1).optional().describe('The hub branch or commit. A run pins the commit it started with.'),
  data: z.array(z.string()).default([]).describe('Files of questions, with their passages or databases.'),
  columns: z
    .string()
    .optional()
    .describe('Which columns of a table hold what, as `question=Frage, answers=Antwort`. Unset, they are detected.'),
  seed: count(0, 2 ** 32 - 1)
    .default(1)
    .describe('Decides every random choice.'),
  backend: z
    .enum(['auto', 'webgpu', 'simd', 'reference'])
    .default('auto')
    .describe('`auto` takes a hardware GPU, else `simd`.'),
  workers: count(1, 64).default(2).describe('Simulator workers. Results do not depend on it.'),
  steps: count(0, 1e7).default(30).describe('The step to stop after.'),
  method: z
    .enum(['loop', 'grpo', 'rloo', 'dr-grpo', 'dapo', 'gspo', 'ppo', 'sage', 'distill', 'reinforce'])
    .default('loop')
    .describe('How rewards become a gradient. `sage` needs a warm start, and `distill` a teacher.'),
  stepCredit: z
    .enum(['none', 'salt', 'gigpo'])
    .default('none')
    .describe('Gives each turn an advantage of its own, by comparing the turns of a group.'),
  clip: z.boolean().default(true).describe('Stop pushing a token once its probability has left the method’s range.'),
  kl: z.number().min(0).max(100).default(0).describe('The weight of a pull towards the weights of step 0.'),
  curriculum: z
    .enum(['uniform', 'easy', 'hard', 'adaptive'])
    .default('uniform')
    .describe('How each step’s tasks are chosen, from how often they have passed.'),
  trainTasks: count(1, 1e7).optional().describe('Train on only the first so many tasks. Unset, on all.'),
  syntheticTasks: count(0, 1e5).default(0).describe('Fresh training tasks to add, from the environment’s generator.'),
  tasksPerStep: count(1, 4096).default(8).describe('Tasks in a step.'),
  groupSize: count(1, 1024).default(8).describe('Rollouts of each task, compared with each other.'),
  epochs: count(1, 64).optional().describe('Passes over a step’s rollouts. Unset, it is the method’s own.'),
  minibatches: count(1, 4096).default(1).describe('Updates in each pass. Groups are never split.'),
  tracedGroups: count(0, 4096)
    .default(1)
    .describe('Groups of a step that are scored again after the update, to show how it moved each token.'),
  keptCheckpoints: count(0, 1000)
    .default(0)
    .describe('Evenly spaced checkpoints to keep, beside step 0, the best and the last two.'),
  transcriptSteps: count(1, 10 ** 7)
    .default(64)
    .describe('Transcripts are kept for every step up to this one, for every second up to twice that, and so on.'),
  tuning: z.enum(['lora', 'full']).default('lora').describe('Train an adapter, or every weight of a small model.'),
  baseWeights: z
    .enum(['original', 'int8', 'int4'])
    .default('original')
    .describe('Round the frozen weights to 8 or 4 bits as they load, so that a larger model fits. It costs accuracy.'),
  lora: z
    .strictObject({
      rank: count(1, 256).default(16).describe('The adapter’s rank, on every linear layer of the blocks.'),
      alpha: z.number().positive().default(32).describe('The adapter is scaled by `alpha / rank`.'),
    })
    .prefault({}),
  optimizer: z
    .strictObject({
      learningRate: rate.default(1e-4).describe('AdamW’s rate during RL.'),
      warmupSteps: count(0, 1e6).default(0).describe('Steps over which the rate rises from zero.'),
      decayAfter: count(1, 1e6)
        .optional()
        .describe('After this step the rate falls as 1 / step. Unset, it never falls.'),
      beta1: z.number().min(0).lt(1).default(0.9).describe('Decay of the mean gradient.'),
      beta2: z.number().min(0).lt(1).default(0.99).describe('Decay of the mean squared gradient.'),
      epsilon: rate.default(1e-8).describe('Added to AdamW’s divisor.'),
      weightDecay: z.number().min(0).max(1).default(0).describe('Decoupled decay of every trained weight.'),
      maxGradNorm: z.number().positive().default(1).describe('A longer gradient is scaled down to this.'),
    })
    .prefault({}),
  rollout: z
    .strictObject({
      temperature: z.number().min(0.01).max(10).default(1).describe('Sampling temperature during training.'),
      maxTurns: count(1, 1024).default(4).describe('Turns of the model in an episode.'),
      maxTurnTokens: count(1, 32768).default(64).describe('Tokens that the model may write in a turn.'),
      maxReplyTokens: count(8, 32768).default(512).describe('A longer reply of the environment is cut, with a marker.'),
      maxTokens: count(8, 32768).default(1024).describe('Tokens in a whole episode.'),
      timeoutSeconds: z
        .number()
        .positive()
        .max(86400)
        .default(60)
        .describe('A simulator worker that is silent for this long is replaced, and a server’s episode is a fault.'),
    })
    .prefault({}),
  warmStart: z
    .strictObject({
      demonstrations: count(0, 1e7).default(0).describe('Successful episodes to imitate before RL.'),
      source: z
        .enum(['solutions', 'teacher', 'endpoint', 'chats'])
        .default('solutions')
        .describe('Whose they are: the environment’s, the local teacher’s, the endpoint’s, or chats in the data.'),
      batchSize: count(1, 4096).default(4).describe('Demonstrations in an update.'),
      epochs: count(1, 1000).default(1).describe('Passes over the demonstrations.'),
      learningRate: rate.default(5e-4).describe('AdamW’s rate at the start; it falls linearly.'),
    })
    .prefault({}),
  teacher: z
    .strictObject({
      model: z.string().min(1).optional().describe('A local model to distil from, named as `model` is.'),
      run: z
        .string()
        .min(1)
        .optional()
        .describe('Or a trained run, at its best step: its folder, or in the page its id.'),
    })
    .prefault({}),
  endpoint: z
    .strictObject({
      url: z
        .string()
        .regex(/^https?:\/\/[^\s/?#@]+(\/[^\s?#]*)?$/, 'Give an http or https address with no key, user or query in it')
        .optional()
        .describe('An OpenAI-compatible API, up to its `/v1`. Its key is no setting, and is never stored.'),
      model: z.string().min(1).optional().describe('The model to ask there.'),
      requestsPerMinute: count(1, 1e6).default(300).describe('At most this many requests are begun in a minute.'),
      concurrency: count(1, 256).default(4).describe('Requests under way at once.'),
      inputPrice: price.describe('What a million tokens of input cost, in any currency, for `eval --endpoint`.'),
      cachedInputPrice: price.describe('The same for input that the provider had cached. Unset, as other input.'),
      outputPrice: price.describe('The same for output, thinking included.'),
    })
    .prefault({}),
  reward: z
    .strictObject({
      mode: z
        .enum(['outcome', 'checks', 'turns'])
        .default('outcome')
        .describe(
          'Pay for the outcome; for the share of checks passed; or for that share turn by turn, as it changes.',
        ),
      parts: z
        .string()
        .default('reward=1')
        .describe(
          'Named parts and their weights, as `reward=1, f1=0.5`. Beside `reward`, a part is any metric of an episode.',
        ),
      judge: z
        .boolean()
        .default(false)
        .describe('Have the endpoint judge the meaning of answers, as the metric `semantic`.'),
      shuffle: z
        .boolean()
        .default(false)
        .describe('A control: deal each step’s rewards out at random before learning.'),
      offset: z
        .number()
        .min(-1e3)
        .max(1e3)
        .default(0)
        .describe('Added to every reward before learning. A method with a baseline ignores it.'),
    })
    .prefault({}),
  eval: z
    .strictObject({
      every: count(0, 1e7).default(10).describe('Steps between evaluations on `dev`; 0 turns them off.'),
      devTasks: count(1, 1e7).default(200).describe('At most this many tasks of `dev`.'),
      testTasks: count(1, 1e7).default(1000).describe('At most this many tasks of `test`, `challenge` or `train`.'),
      test: z
        .boolean()
        .default(true)
        .describe('Evaluate on `test` at step 0 and at the end. Turn it off while tuning.'),
      temperature: z.number().min(0).max(10).default(0).describe('0 is greedy.'),
    })
    .prefault({}),
  env: z
    .strictObject({
      name: z
        .enum(['search', 'assistant', 'encyclopedia', 'own', 'openenv', 'appworld', 'sql'])
        .default('search')
        .describe(
          '`search` is on your data, `encyclopedia` is the same on generated facts, `sql` is on your database, `own` is your file, and `openenv` and `appworld` are servers.',
        ),
      file: z.string().min(1).optional().describe('The file of your own environment. A run keeps its text.'),
      /** The text of that file. It is code, so `listSettings` leaves it out, and no link or form can set it. */
      source: z.string().max(MAX_SOURCE_LENGTH).optional(),
      url: z
        .string()
        .regex(
          /^(http|ws)s?:\/\/[^\s?#@,]+( *, *(http|ws)s?:\/\/[^\s?#@,]+)*$/,
          'Give an http or https address with no token, user or query in it',
        )
        .optional()
        .describe('The OpenEnv server; or AppWorld’s servers, with commas between or as `http://localhost:8000-8007`.'),
      sessions: count(1, 4096).default(1).describe('Episodes that the OpenEnv server may hold at once.'),
      observation: z
        .string()
        .min(1)
        .optional()
        .describe('The fields of an OpenEnv observation that the model reads, as `board, metadata.hint`.'),
      system: z.string().optional().describe('The system message on an outside server, in place of its usual one.'),
      taskIds: z
        .strictObject({
          train: taskIds('train'),
          dev: taskIds('dev'),
          test: taskIds('test'),
          challenge: taskIds('challenge'),
        })
        .prefault({}),
      deployment: z.enum(['home', 'office']).default('home').describe('The assistant’s house rules.'),
      scenarios: z
        .enum(['core', 'all'])
        .default('all')
        .describe('The assistant’s scenarios. The bundled model knows only `core`.'),
      actions: z
        .enum(['code', 'tools'])
        .default('code')
        .describe('The assistant writes JavaScript, or calls each API as a tool.'),
      briefing: z
        .boolean()
        .default(true)
        .describe('Open with a system message that explains the assistant’s world. The bundled model cannot read it.'),
      naming: z
        .enum(['varied', 'fixed'])
        .default('varied')
        .describe('Whether the names of the assistant’s parameters differ from task to task.'),
      collateral: z
        .boolean()
        .default(true)
        .describe('The assistant’s reward checks for changes that nobody asked for. Success always does.'),
      results: count(1, 20).default(3).describe('Passages that a search returns, or rows that a query shows.'),
      passageWords: count(5, 10000)
        .default(100)
        .describe('A longer passage is cut to the part that best fits the query.'),
      tables: z
        .string()
        .min(1)
        .optional()
        .describe('The tables of your database that the model is shown, with commas between. Unset, all of them.'),
      queryBudget: count(1, 2000)
        .optional()
        .describe('Millions of instructions that a query may take. Unset, 15 and 4 more for each MB of the database.'),
      stopAtRows: z
        .boolean()
        .optional()
        .describe('End an episode as soon as a query returns rows, which makes training cheaper. Unset, it goes on.'),
      today: z.iso
        .date('Write a date as 2026-01-31')
        .optional()
        .describe('The date that a query gets for `now`, so that a run can be repeated. Unset, 2026-01-01.'),
    })
    .prefault({}),
  chat: z
    .strictObject({
      format: z
        .enum(['auto', 'plain'])
        .default('auto')
        .describe('`auto` follows the model’s template, and is `plain` without one.'),
      thinking: z.boolean().default(false).describe('Let a model that can (Qwen3) think before it acts.'),
    })
    .prefault({}),
  engine: z
    .strictObject({
      threads: count(1, 64)
        .optional()
        .describe('Threads on `simd`. Unset, one a core, up to 8. Results do not depend on it.'),
      memoryMiB: count(1, 2 ** 20)
        .optional()
        .describe('What the device may use in all. Unset, 4,096 on a GPU and 3,840 otherwise.'),
      microBatchTokens: count(1, 2 ** 16)
        .optional()
        .describe('Tokens in one forward pass, memory allowing. Unset, 2,048 on `simd` and 1,024 otherwise.'),
      cache: z.enum(['f16', 'f32']).default('f16').describe('Precision of the KV cache.'),
    })
    .prefault({}),
});

export type RunConfig = z.output<typeof runConfigSchema>;
/** Settings as a user gives them: whatever is left out takes its default. */
export type Settings = z.input<typeof runConfigSchema>;

/** The user's own environment, for a run that has one. */
export function ownSource({ file = 'environment.ts', source = '' }: RunConfig['env']): { file: string; text: string } {
  if (source.trim() !== '') return { file, text: source };
  throw new InputError(
    'No environment was given. Write one in the editor of the job “Your own environment”, or name its file with --env FILE.',
  );
}

/** How many episodes are played side by side, in a step or in an evaluation. */
export function episodesAtOnce({ tasksPerStep, groupSize }: RunConfig): number {
  return Math.max(32, tasksPerStep * groupSize);
}

/** The most tokens that the model may write in an episode. */
export function maxSampled({ rollout }: RunConfig): number {
  return Math.min(rollout.maxTokens, rollout.maxTurns * rollout.maxTurnTokens);
}
