/** A run's settings as TRL's `GRPOConfig` has them, and what is lost on the way. */
import { maxSampled, type RunConfig } from '../../core/config';
import type { JsonObject } from '../../core/json';

/** What the run's method is when no setting overrides it. */
export interface MethodFacts {
  epochs: number;
  clip: readonly [low: number, high: number];
}

export interface TrainerSettings {
  steps: number;
  minibatches: number;
  grpo: JsonObject;
}

interface Counterpart {
  grpo: JsonObject;
  differs?: string;
}

const CENTRED = { loss_type: 'grpo', scale_rewards: 'none' };
const BASELINE =
  'TRL’s baseline includes the episode itself, which scales each advantage by (n − 1) / n in a group of n';
const lacking = (what: string): Counterpart => ({
  grpo: CENTRED,
  differs: `\`GRPOTrainer\` has no ${what}. It trains on each reward minus its group’s mean, under the clip`,
});

const COUNTERPARTS: Record<string, Counterpart> = {
  loop: { grpo: CENTRED, differs: `${BASELINE}. Advantages under 0.01 are not dropped` },
  grpo: { grpo: { loss_type: 'grpo', scale_rewards: 'group' } },
  rloo: {
    grpo: { loss_type: 'dr_grpo', scale_rewards: 'none' },
    differs: `${BASELINE}. The loss is divided by a constant, and later updates clip each token’s ratio in place of the episode’s`,
  },
  'dr-grpo': { grpo: { loss_type: 'dr_grpo', scale_rewards: 'none' } },
  dapo: {
    grpo: { loss_type: 'dapo', scale_rewards: 'group' },
    differs: 'Groups of equal rewards are not refilled, and length costs nothing',
  },
  gspo: { grpo: { loss_type: 'grpo', scale_rewards: 'group', importance_sampling_level: 'sequence' } },
  ppo: lacking('critic'),
  sage: lacking('chains of tasks and no library of skills'),
  distill: lacking('teacher'),
  reinforce: lacking('way to leave out the baseline'),
};

const counterpartOf = (method: string): Counterpart => COUNTERPARTS[method] ?? lacking('such method');

/** A ratio that no token reaches. */
const UNCLIPPED = 1e9;

export function trainerSettings(config: RunConfig, method: MethodFacts): TrainerSettings {
  const { optimizer, minibatches } = config;
  const [low, high] = config.clip ? method.clip : [0, UNCLIPPED];
  const epochs = config.epochs ?? method.epochs;
  return {
    steps: Math.max(1, config.steps),
    minibatches,
    grpo: {
      ...counterpartOf(config.method).grpo,
      seed: config.seed,
      num_generations: config.groupSize,
      generation_batch_size: config.tasksPerStep * config.groupSize,
      num_iterations: epochs,
      temperature: config.rollout.temperature,
      max_completion_length: maxSampled(config),
      epsilon: Number((1 - low).toPrecision(6)),
      epsilon_high: Number(Math.min(UNCLIPPED, high - 1).toPrecision(6)),
      beta: config.kl,
      use_bias_correction_kl: false,
      learning_rate: optimizer.learningRate,
      lr_scheduler_type: 'constant_with_warmup',
      warmup_steps: optimizer.warmupSteps * epochs * minibatches,
      adam_beta1: optimizer.beta1,
      adam_beta2: optimizer.beta2,
      adam_epsilon: optimizer.epsilon,
      weight_decay: optimizer.weightDecay,
      max_grad_norm: optimizer.maxGradNorm,
    },
  };
}

/** Each setting of this run that TRL cannot follow, with what it does instead. */
export function differences(config: RunConfig): string[] {
  const { method, stepCredit, curriculum, syntheticTasks, minibatches, kl, reward, optimizer } = config;
  const { differs } = counterpartOf(method);
  const all: [when: boolean, setting: string, instead?: string][] = [
    [differs !== undefined, `method=${method}`, differs],
    [stepCredit !== 'none', `stepCredit=${stepCredit}`, 'All turns of an episode share one advantage'],
    [reward.mode === 'turns', 'reward.mode=turns', 'The turns’ rewards are summed, and paid at the end'],
    [reward.shuffle, 'reward.shuffle=true', 'Rewards are not shuffled, so this is no control'],
    [reward.offset !== 0, `reward.offset=${reward.offset}`, 'No offset is added; the baseline would cancel it'],
    [curriculum !== 'uniform', `curriculum=${curriculum}`, 'Tasks are drawn evenly'],
    [syntheticTasks > 0, `syntheticTasks=${syntheticTasks}`, 'Only the environment’s own tasks are served'],
    [minibatches > 1, `minibatches=${minibatches}`, 'A group may be split between updates'],
    [kl > 0, `kl=${kl}`, 'The pull is towards the exported adapter, not towards step 0'],
    [
      optimizer.warmupSteps > 0,
      `optimizer.warmupSteps=${optimizer.warmupSteps}`,
      'The rate rises from zero again, with each update',
    ],
    [
      config.steps > (optimizer.decayAfter ?? Infinity),
      `optimizer.decayAfter=${optimizer.decayAfter}`,
      'The rate does not fall',
    ],
    [
      config.eval.every > 0,
      `eval.every=${config.eval.every}`,
      'Nothing is evaluated. Import a checkpoint to evaluate it',
    ],
  ];
  return all.flatMap(([when, setting, instead]) => (when ? `\`${setting}\`: ${instead}.` : []));
}
