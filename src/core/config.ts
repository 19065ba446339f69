/** The settings that all runs have, with their meanings, ranges and defaults. `settings/schema.ts` adds each environment's own. */
import { z } from 'zod';
import { InputError } from './errors';
import { isJsonObject, parseJson } from './json';
import { FIXED_IN_BRANCH, type Marks, MULTILINE, RESUMABLE, SHAPES_PROMPTS } from './setting-marks';

/** Characters in a user's environment. It is stored in the run's header. */
export const MAX_SOURCE_LENGTH = 1_000_000;
/** The same, once it is bundled with its imports. */
export const MAX_BUNDLE_LENGTH = 5_000_000;

const count = (min: number, max: number): z.ZodNumber => z.number().int().min(min).max(max);
const rate = z.number().positive().max(1);
const price = z.number().min(0).max(1e9).optional().meta(RESUMABLE);

/** A request would no longer be the episode's, or its reply could not be read. */
const OWN_REQUEST_FIELDS = ['model', 'messages', 'tools', 'stream'];

/** Kept as text, like every setting that a form or a link holds. A file of settings may give the object itself. */
const requestFields = z.preprocess(
  (given) => (isJsonObject(given) ? JSON.stringify(given) : given),
  z.string().refine(
    (text) => {
      const fields = parseJson(text);
      return isJsonObject(fields) && !OWN_REQUEST_FIELDS.some((name) => name in fields);
    },
    `Give a JSON object, such as {"reasoning_effort": "none"}, with none of these fields: ${OWN_REQUEST_FIELDS.join(', ')}`,
  ),
);

/** What generic code knows of `env`. The rest is read only by the environment that declares it. */
export const commonEnvOptions = {
  file: z
    .string()
    .min(1)
    .optional()
    .describe('The file of your own environment. A run keeps its text.')
    .meta(RESUMABLE),
  /** The text of that file, or its bundle. It is code, so `listSettings` leaves it out, and no link or form can set it. */
  source: z.string().max(MAX_BUNDLE_LENGTH).optional(),
};

/** The names of methods, step credits, curricula and environments are checked against their lists in `settings/schema.ts`. */
export const commonSchema = z.strictObject({
  model: z
    .string()
    .min(1)
    .describe('A Hugging Face id, a folder with the same files, or `bundled:NAME`.')
    .meta(FIXED_IN_BRANCH),
  revision: z
    .string()
    .min(1)
    .optional()
    .describe('The hub branch or commit. A run pins the commit it started with.')
    .meta(FIXED_IN_BRANCH),
  // A resume compares the files by their content, not their names.
  data: z
    .array(z.string())
    .default([])
    .describe('Files of tasks, or of questions with their passages or databases.')
    .meta({ ...RESUMABLE, ...FIXED_IN_BRANCH }),
  columns: z
    .string()
    .optional()
    .describe('Which columns of a table hold what, as `question=Frage, answers=Antwort`. Unset, they are detected.')
    .meta(FIXED_IN_BRANCH),
  seed: count(0, 2 ** 32 - 1)
    .default(1)
    .describe('Decides every random choice.'),
  backend: z
    .enum(['auto', 'webgpu', 'simd', 'reference'])
    .default('auto')
    .describe('`auto` takes a hardware GPU, else `simd`.')
    .meta(RESUMABLE),
  workers: count(1, 64).default(2).describe('Simulator workers. Results do not depend on it.').meta(RESUMABLE),
  steps: count(0, 1e7).default(30).describe('The step to stop after.').meta(RESUMABLE),
  method: z
    .string()
    .default('loop')
    .describe('How rewards become a gradient. `sage` needs a warm start, and `distill` a teacher.'),
  stepCredit: z
    .string()
    .default('none')
    .describe('Gives each turn an advantage of its own, by comparing the turns of a group.'),
  clip: z.boolean().default(true).describe('Stop pushing a token once its probability has left the method’s range.'),
  kl: z.number().min(0).max(100).default(0).describe('The weight of a pull towards the weights of step 0.'),
  curriculum: z
    .string()
    .default('uniform')
    .describe('How each step’s tasks are chosen, from how often they have passed.')
    .meta(FIXED_IN_BRANCH),
  trainTasks: count(1, 1e7).optional().describe('Train on only the first so many tasks. Unset, on all.'),
  syntheticTasks: count(0, 1e5).default(0).describe('Fresh training tasks to add, from the environment’s generator.'),
  tasksPerStep: count(1, 4096).default(8).describe('Tasks in a step.'),
  groupSize: count(1, 1024).default(8).describe('Rollouts of each task, compared with each other.'),
  epochs: count(1, 64).optional().describe('Passes over a step’s rollouts. Unset, it is the method’s own.'),
  minibatches: count(1, 4096).default(1).describe('Updates in each pass. Groups are never split.'),
  tracedGroups: count(0, 4096)
    .default(1)
    .describe('Groups of a step that are scored again after the update, to show how it moved each token.')
    .meta(RESUMABLE),
  keptCheckpoints: count(0, 1000)
    .default(0)
    .describe('Evenly spaced checkpoints to keep, beside step 0, the best and the last two.')
    .meta(RESUMABLE),
  transcriptSteps: count(1, 10 ** 7)
    .default(64)
    .describe('Transcripts are kept for every step up to this one, for every second up to twice that, and so on.')
    .meta(RESUMABLE),
  tuning: z
    .enum(['lora', 'full'])
    .default('lora')
    .describe('Train an adapter, or every weight of a small model.')
    .meta(FIXED_IN_BRANCH),
  baseWeights: z
    .enum(['original', 'int8', 'int4'])
    .default('original')
    .describe('Round the frozen weights to 8 or 4 bits as they load, so that a larger model fits. It costs accuracy.')
    .meta(SHAPES_PROMPTS),
  lora: z
    .strictObject({
      rank: count(1, 256).default(16).describe('The adapter’s rank, on every linear layer of the blocks.'),
      alpha: z.number().positive().default(32).describe('The adapter is scaled by `alpha / rank`.'),
    })
    .prefault({})
    .meta(FIXED_IN_BRANCH),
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
      maxTurns: count(1, 1024).default(4).describe('Turns of the model in an episode.').meta(SHAPES_PROMPTS),
      maxTurnTokens: count(1, 32768)
        .default(64)
        .describe('Tokens that the model may write in a turn.')
        .meta(SHAPES_PROMPTS),
      maxReplyTokens: count(8, 32768)
        .default(512)
        .describe('A longer reply of the environment is cut, with a marker.')
        .meta(SHAPES_PROMPTS),
      maxTokens: count(8, 32768).default(1024).describe('Tokens in a whole episode.').meta(SHAPES_PROMPTS),
      timeoutSeconds: z
        .number()
        .positive()
        .max(86400)
        .default(60)
        .describe('A simulator worker that is silent for this long is replaced, and a server’s episode is a fault.')
        .meta(RESUMABLE),
    })
    .prefault({}),
  warmStart: z
    .strictObject({
      demonstrations: count(0, 1e7).default(0).describe('Successful episodes to imitate before RL.'),
      source: z
        .enum(['solutions', 'teacher', 'endpoint', 'chats'])
        .default('solutions')
        .describe('Whose they are: the environment’s, the local teacher’s, the endpoint’s, or chats in the data.'),
      deployments: z
        .enum(['same', 'random'])
        .default('same')
        .describe('Where solutions are played: in the deployment that RL trains in, or in others drawn at random.'),
      batchSize: count(1, 4096).default(4).describe('Demonstrations in an update.'),
      epochs: count(1, 1000).default(1).describe('Passes over the demonstrations.'),
      learningRate: rate.default(5e-4).describe('AdamW’s rate at the start; it falls linearly.'),
    })
    .prefault({})
    .meta(FIXED_IN_BRANCH),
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
      extraBody: requestFields
        .optional()
        .describe('A JSON object of fields to add to each request, as `{"reasoning_effort": "none"}`.')
        .meta(RESUMABLE),
      requestsPerMinute: count(1, 1e6)
        .default(300)
        .describe('At most this many requests are begun in a minute.')
        .meta(RESUMABLE),
      concurrency: count(1, 256).default(4).describe('Requests under way at once.').meta(RESUMABLE),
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
        .describe('Added to every reward before learning. A method that compares a group’s rewards ignores it.'),
    })
    .prefault({}),
  eval: z
    .strictObject({
      every: count(0, 1e7)
        .default(10)
        .describe('Steps between evaluations on `dev`; 0 turns them off.')
        .meta(RESUMABLE),
      devTasks: count(1, 1e7).default(200).describe('At most this many tasks of `dev`.').meta(FIXED_IN_BRANCH),
      testTasks: count(1, 1e7)
        .default(1000)
        .describe('At most this many tasks of `test`, `challenge` or `train`.')
        .meta(RESUMABLE),
      test: z
        .boolean()
        .default(true)
        .describe('Evaluate on `test` at step 0 and at the end. Turn it off while tuning.')
        .meta(RESUMABLE),
      temperature: z.number().min(0).max(10).default(0).describe('0 is greedy.').meta(FIXED_IN_BRANCH),
    })
    .prefault({}),
  env: z.strictObject({ name: z.string(), url: z.string().optional(), ...commonEnvOptions }),
  chat: z
    .strictObject({
      format: z
        .enum(['auto', 'plain'])
        .default('auto')
        .describe('`auto` follows the model’s template, and is `plain` without one.'),
      thinking: z.boolean().default(false).describe('Let a model that can (Qwen3) think before it acts.'),
      template: z
        .string()
        .optional()
        .describe('The text of a chat template, in place of the model’s. An import sets it to the adapter’s.')
        .meta(MULTILINE),
      toolTemplate: z
        .string()
        .optional()
        .describe('The same for episodes with tools, if they have a template of their own.')
        .meta(MULTILINE),
    })
    .prefault({})
    .meta(SHAPES_PROMPTS),
  engine: z
    .strictObject({
      threads: count(1, 64)
        .optional()
        .describe('Threads on `simd`. Unset, one a core, up to 8. Results do not depend on it.'),
      memoryMiB: count(1, 2 ** 20)
        .optional()
        .describe(
          'What the device may use in all. Unset, 1,228 on a phone or tablet, 4,096 on a GPU and 3,840 otherwise.',
        ),
      microBatchTokens: count(1, 2 ** 16)
        .optional()
        .describe('Tokens in one forward pass, memory allowing. Unset, 2,048 on `simd` and 1,024 otherwise.'),
      cache: z.enum(['f16', 'f32']).default('f16').describe('Precision of the KV cache.'),
      arithmetic: z
        .enum(['f32', 'int8'])
        .default('f32')
        .describe(
          'How `simd` multiplies by frozen weights. `int8` is faster and a little less exact. Other backends use f32.',
        )
        .meta({ shapesPrompts: true } satisfies Marks),
    })
    .prefault({})
    .meta(RESUMABLE),
});

export type RunConfig = z.output<typeof commonSchema>;
export type CommonSettings = z.input<typeof commonSchema>;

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
