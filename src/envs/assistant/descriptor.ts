import { SHAPES_PROMPTS } from '../../core/setting-marks';
import { DEMO, describeEnvironment, type PresetSettings } from '../descriptor';

const settings = {
  model: 'bundled:assistant-v1',
  ...DEMO,
  optimizer: { learningRate: 3e-3, decayAfter: 30 },
  rollout: { maxTurns: 3, maxTurnTokens: 96, maxReplyTokens: 96, maxTokens: 384 },
  eval: { every: 2 },
  env: { scenarios: 'core', briefing: false },
} satisfies PresetSettings;

// A skill that turns out not to fit costs a fourth turn. On fewer tasks, the model recalls arguments instead of copying them.
const withSkills = {
  ...settings,
  method: 'sage',
  syntheticTasks: 216,
  rollout: { ...settings.rollout, maxTurns: 4, maxTokens: 512 },
  warmStart: { demonstrations: 432, batchSize: 8, learningRate: 5e-3 },
} satisfies PresetSettings;

const sizes = [
  ['bundled:assistant-v1', '0.27M parameters'],
  ['bundled:assistant-medium-v1', '0.52M parameters, slower'],
  ['bundled:assistant-large-v1', '0.91M parameters, slowest'],
] as const;

export const assistant = describeEnvironment({
  name: 'assistant',
  summary: 'a world of apps',
  options: (z) => ({
    deployment: z
      .enum(['home', 'office'])
      .default('home')
      .describe('The assistant’s house rules.')
      .meta(SHAPES_PROMPTS),
    scenarios: z
      .enum(['core', 'all', 'wider'])
      .default('all')
      .describe('The assistant’s scenarios. The bundled model knows only `core`, and `wider` is all the others.')
      .meta(SHAPES_PROMPTS),
    actions: z
      .enum(['code', 'tools'])
      .default('code')
      .describe('The assistant writes JavaScript, or calls each API as a tool.')
      .meta(SHAPES_PROMPTS),
    briefing: z
      .boolean()
      .default(true)
      .describe('Open with a system message that explains the assistant’s world. The bundled model cannot read it.')
      .meta(SHAPES_PROMPTS),
    naming: z
      .enum(['varied', 'fixed'])
      .default('varied')
      .describe('Whether the names of the assistant’s parameters differ from task to task.')
      .meta(SHAPES_PROMPTS),
    collateral: z
      .boolean()
      .default(true)
      .describe('The assistant’s reward checks for changes that nobody asked for. Success always does.')
      .meta(SHAPES_PROMPTS),
  }),
  gradesTurns: true,
  hasDeployments: true,
  asking: { field: 'instruction' },
  forStrangers: { briefing: true },
  unstated:
    'This world has house rules that no task states, such as the folder for archived files and the tag of a new note. ' +
    'The agent must learn them from rewards. So an answer that looks right fails if it breaks one. “A solution” follows them.',
  keepsSkills: ({ actions }) => actions === 'code',
  facts: ({ deployment }) => [['House rules', deployment]],
  presets: {
    assistant: {
      label: 'Demo: a personal assistant',
      about:
        'An agent writes JavaScript against apps for files, notes, messages, payments, music and to-dos. It must pick up ' +
        'house rules that nobody states, from a pass or a fail alone. The model is tiny and comes with this page: it was ' +
        'pretrained on scripted demonstrations from many other households, and knows no English beyond this world.',
      settings,
      sizes,
      recipe: { inner: 192, layers: 4, updates: 3000, batchSize: 20 },
    },
    sage: {
      label: 'Demo: an assistant that keeps skills',
      about:
        'The same tiny assistant, trained with SAGE. It first imitates solutions from other households, which show how to ' +
        'write and call functions, but not which house rules hold here. Then it does tasks in pairs, and earns a bonus ' +
        'when a function from the first serves in the second. Inspect shows its library.',
      // One chain for each training task. After fewer, the model more often calls a skill that it was not given.
      settings: {
        ...withSkills,
        syntheticTasks: 504,
        optimizer: { ...withSkills.optimizer, learningRate: 1e-3 },
        warmStart: { ...withSkills.warmStart, demonstrations: 1152, deployments: 'random' },
        env: { ...withSkills.env, naming: 'fixed' },
      },
      sizes,
    },
    skills: {
      label: 'Demo: skills, with the house rules given',
      about:
        'Like the assistant that keeps skills, but it first imitates solutions from this very household. They give the ' +
        'house rules away, so it starts out passing most tasks and RL has little left to teach. Parameter names vary ' +
        'between tasks, so a skill often has to be rewritten.',
      settings: withSkills,
      sizes,
    },
  },
});
