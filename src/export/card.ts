/** The model card. Each figure in it is one that the run recorded. */
import type { RunConfig } from '../core/config';
import type { EvalEvent, RunEvent } from '../core/events';
import { AGENT_FILE, ENVIRONMENT_FILE } from './provenance';

export interface CardFacts {
  format: 'peft' | 'merged' | 'gguf';
  config: RunConfig;
  step: number;
  events: readonly RunEvent[];
  /** The export has the agent's system message and tools. */
  hasAgent?: boolean;
  /** The base as people know it, and as `from_pretrained` finds it. */
  base: { label: string; path: string; revision?: string };
  /** In place of the code for transformers. */
  use?: string[];
}

/** Names come from users, and must not turn into markup. */
const code = (text: string): string => `\`${text.replace(/[`|\p{Cc}]/gu, ' ')}\``;

function evalsOf(events: readonly RunEvent[], step: number): EvalEvent[] {
  return events.filter((event): event is EvalEvent => event.event === 'eval' && [0, step].includes(event.step));
}

function results({ events, step, config }: CardFacts): string[] {
  const evals = evalsOf(events, step).toSorted((a, b) => a.split.localeCompare(b.split) || a.step - b.step);
  const missing = evals.some((each) => each.step === step) ? [] : [`The run did not evaluate step ${step}.`, ''];
  if (evals.length === 0) return missing;
  const { temperature } = config.eval;
  return [
    ...missing,
    `Success on held-out tasks, ${temperature === 0 ? 'with greedy decoding' : `at temperature ${temperature}`}. ` +
      'Step 0 is where RL began, after any warm start or imported adapter. `dev` is for choosing a checkpoint, and `test` only reports. ' +
      'Tasks that could not be graded are left out of the score.',
    '',
    '| Split | Step | Tasks | Success | 95% interval | Left out |',
    '| --- | --- | --- | --- | --- | --- |',
    ...evals.map(
      ({ split, step, tasks, success, interval, metrics }) =>
        `| ${split} | ${step} | ${tasks} | ${success.toFixed(3)} | ${interval.map((end) => end.toFixed(3)).join(' to ')} | ${metrics.faults} |`,
    ),
    '',
  ];
}

function training({ config, step, events }: CardFacts): string[] {
  const { tuning, lora } = config;
  const rows = {
    Environment: code(config.env.name),
    Method: code(config.method) + (config.reward.shuffle ? ', as a control with shuffled rewards' : ''),
    Steps: `${step}, each of ${config.tasksPerStep} tasks × ${config.groupSize} rollouts`,
    'Warm start': `${events.find((event) => event.event === 'warm-start')?.demonstrations ?? 0} demonstrations`,
    Trained: tuning === 'full' ? 'every weight' : `LoRA of rank ${lora.rank}, alpha ${lora.alpha}`,
    'Learning rate': config.optimizer.learningRate,
    Seed: config.seed,
  };
  return [
    '| Setting | Value |',
    '| --- | --- |',
    ...Object.entries(rows).map(([name, value]) => `| ${name} | ${value} |`),
    '',
  ];
}

function ownEnvironment({ format, config }: CardFacts): string[] {
  if (format !== 'peft' || config.env.source === undefined) return [];
  return [
    `${code(ENVIRONMENT_FILE)} is the code of the environment, with any tasks that it lists. Only \`rehearse import\` reads it.`,
    '',
  ];
}

function rounding({ format, config: { baseWeights, engine } }: CardFacts): string[] {
  if (engine.arithmetic === 'int8') {
    return [
      'It was trained and measured with `engine.arithmetic=int8`, which rounds the products with the base on the `simd` ' +
        'backend. Other engines do not round them so, and their results may differ a little.',
      '',
    ];
  }
  if (baseWeights === 'original') return [];
  return [
    `It was trained and measured with the base's weights rounded to ${baseWeights} (\`baseWeights\`). ` +
      (format !== 'peft'
        ? `The weights here are those rounded ones plus the adapter${format === 'merged' ? ', stored as f32' : ''}.`
        : 'The code below puts the adapter on the unrounded base, where its results may differ. A merged export has the model as it was measured.'),
    '',
  ];
}

const OPENING = [
  'import json',
  'agent = json.load(open("agent.json", encoding="utf-8"))',
  'tools = [{"type": "function", "function": tool} for tool in agent["tools"]] or None',
  'messages = [{"role": "system", "content": agent["system"]}] if "system" in agent else []',
  'messages.append({"role": "user", "content": agent["user"]["before"] + input("Ask: ") + agent["user"]["after"]})',
];

function usage({ format, base, hasAgent }: CardFacts): string[] {
  const revision = base.revision ? `, revision=${JSON.stringify(base.revision)}` : '';
  const load =
    format === 'merged'
      ? ['model = AutoModelForCausalLM.from_pretrained(".")']
      : [
          'from peft import PeftModel',
          `base = AutoModelForCausalLM.from_pretrained(${JSON.stringify(base.path)}${revision}, dtype="float32")`,
          'model = PeftModel.from_pretrained(base, ".")',
        ];
  return [
    hasAgent
      ? `Run this in this folder. ${code(AGENT_FILE)} has the system message, tools and limits of training, and the tokenizer has its chat template.`
      : "In this folder, with the environment's own `messages` and `tools`. The tokenizer here has the chat template of training.",
    '',
    '```python',
    'from transformers import AutoModelForCausalLM, AutoTokenizer, GenerationConfig',
    ...load,
    'tokenizer = AutoTokenizer.from_pretrained(".")',
    'model.generation_config = GenerationConfig.from_pretrained(".")',
    ...(hasAgent ? OPENING : []),
    'prompt = tokenizer.apply_chat_template(messages, tools=tools, add_generation_prompt=True, return_tensors="pt", return_dict=True)',
    'turn = model.generate(**prompt, max_new_tokens=64)[0, prompt["input_ids"].shape[1]:]',
    'print(tokenizer.decode(turn[:-1]))',
    '```',
  ];
}

export function modelCard(facts: CardFacts): string {
  const { format, base, step } = facts;
  return `${[
    '---',
    `library_name: ${format === 'merged' ? 'transformers' : format}`,
    ...(base.revision ? [`base_model: ${JSON.stringify(base.label)}`] : []),
    'pipeline_tag: text-generation',
    'tags: [rehearse, reinforcement-learning]',
    '---',
    '',
    `# ${format === 'peft' ? 'An adapter for' : 'A fine-tune of'} ${code(base.label)}`,
    '',
    `Step ${step} of a run of Rehearse. It was fitted to one job and measured on no other. The base model's licence applies.`,
    '',
    '## Results',
    '',
    ...results(facts),
    '## Training',
    '',
    ...training(facts),
    ...ownEnvironment(facts),
    ...rounding(facts),
    '## Use',
    '',
    ...(facts.use ?? usage(facts)),
  ].join('\n')}\n`;
}
