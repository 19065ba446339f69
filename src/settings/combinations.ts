/** Which settings cannot go together. */
import type { RunConfig } from '../core/config';
import { InputError } from '../core/errors';
import { checkRounding } from '../core/rounding';
import type { RunStore } from '../core/run-store';
import { descriptorOf } from '../envs/list';
import { METHODS } from '../rl/registry';
import { weightsOf } from '../rl/rewards';

type Refusal = [when: boolean, message: string];

function refuseFirst(refusals: readonly Refusal[]): void {
  const refusal = refusals.find(([when]) => when);
  if (refusal) throw new InputError(refusal[1]);
}

/** A step holds all its trajectories in memory until it has learnt from them. */
const MAX_EPISODES = 16_384;

function checkStepSize({ tasksPerStep, groupSize }: RunConfig): void {
  if (tasksPerStep * groupSize <= MAX_EPISODES) return;
  const [wanted, most] = [tasksPerStep * groupSize, MAX_EPISODES].map((count) => count.toLocaleString('en'));
  throw new InputError(
    `tasksPerStep=${tasksPerStep} and groupSize=${groupSize} make ${wanted} episodes a step, and the limit is ${most}. Lower either, and take more steps.`,
  );
}

/** The optimiser works in f32, whose smallest normal number is just above 1e-38. A GPU may take anything less for 0. */
const LEAST_EPSILON = 1e-37;

/** Refuses an optimiser that would divide by zero, and steps of RL in which the reward could never reach the gradient. */
function checkCanLearn({ method, steps, groupSize, tasksPerStep, reward, optimizer }: RunConfig): void {
  if (optimizer.epsilon < LEAST_EPSILON)
    throw new InputError(
      `optimizer.epsilon=${optimizer.epsilon} is too small for 32-bit numbers, so AdamW would divide by zero. Set it to ${LEAST_EPSILON} or more; 1e-8 is usual.`,
    );
  if (steps === 0) return;
  const { baseline, needs, needsSkills } = METHODS[method];
  refuseFirst([
    [
      baseline !== undefined && groupSize === 1,
      `${method} compares the episodes of a group, so with groupSize=1 it would learn nothing. Set groupSize to 2 or more, or use method=ppo or method=reinforce.`,
    ],
    [
      needs === 'values' && groupSize * tasksPerStep === 1 && reward.mode !== 'turns',
      `${method} standardises advantages over a step, which cancels the reward of a lone episode. Raise tasksPerStep or groupSize.`,
    ],
    [
      needs !== 'teacher' && !needsSkills && [...weightsOf(reward.parts).values()].every((weight) => weight === 0),
      'Every weight in reward.parts is 0, so there would be nothing to learn from. Give a part a weight, as in "reward=1".',
    ],
  ]);
}

/**
 * Refuses, before anything is loaded, a run that could not work or that would ignore a setting. `mustLearn` also asks for
 * steps that can learn and fit in memory. That is not for what is only served or imported, or has taken a step already.
 */
export function checkCombination(config: RunConfig, { mustLearn = true } = {}): void {
  const { method, stepCredit, warmStart, teacher, endpoint, reward, env } = config;
  const { needs, needsSkills = false } = METHODS[method];
  const environment = descriptorOf(env);
  const hasTeacher = teacher.model !== undefined || teacher.run !== undefined;
  const usesTeacher = needs === 'teacher' || warmStart.source === 'teacher';
  const refusals: Refusal[] = [
    [
      needs !== undefined && stepCredit !== 'none',
      `stepCredit=${stepCredit} compares a group's rewards, which ${method} does not. Set stepCredit=none.`,
    ],
    [
      needsSkills && !environment.keepsSkills?.(env),
      `${method} needs an agent that writes functions. Set env.name=assistant and env.actions=code, or use your own file with actions: 'code'.`,
    ],
    [usesTeacher && !hasTeacher, 'There is no teacher. Set teacher.model or teacher.run.'],
    [hasTeacher && !usesTeacher, 'The teacher would be ignored. Set warmStart.source=teacher or method=distill.'],
    [
      teacher.model !== undefined && teacher.run !== undefined,
      'Set teacher.model or teacher.run, not both. A run knows its own model.',
    ],
    [
      needs === 'teacher' && warmStart.source === 'endpoint',
      `${method} cannot follow a warm start from an endpoint in one run. Set warmStart.source to teacher, solutions or chats.`,
    ],
    [
      warmStart.source !== 'solutions' && warmStart.demonstrations === 0,
      `warmStart.source=${warmStart.source} would be ignored. Raise warmStart.demonstrations.`,
    ],
    [
      warmStart.deployments === 'random' && !environment.hasDeployments,
      `The ${env.name} environment has no other deployments to draw demonstrations from. Set warmStart.deployments=same.`,
    ],
    [
      warmStart.deployments === 'random' && warmStart.source !== 'solutions',
      'Only reference solutions can be played in other deployments. Set warmStart.source=solutions or warmStart.deployments=same.',
    ],
    [
      (warmStart.source === 'endpoint' || reward.judge) && !(endpoint.url && endpoint.model),
      'There is no endpoint. Set endpoint.url and endpoint.model.',
    ],
    [
      reward.judge && !environment.hasAnswers,
      `reward.judge compares answers to questions, and the ${env.name} environment has its own rewards. Set reward.judge=false.`,
    ],
    [
      environment.origin === 'server' && warmStart.demonstrations > 0 && warmStart.source === 'solutions',
      'A server has no solutions to imitate. Set warmStart.demonstrations=0, or warmStart.source to endpoint, teacher or chats.',
    ],
    [
      reward.mode === 'turns' && !environment.gradesTurns,
      `The ${env.name} environment cannot be graded turn by turn. Set reward.mode to outcome or checks.`,
    ],
    [
      weightsOf(reward.parts).has('semantic') && !reward.judge,
      'The part "semantic" needs a judge. Set reward.judge=true, or use the part "containment".',
    ],
  ];
  refuseFirst(refusals);
  checkRounding(config);
  if (!mustLearn) return;
  checkCanLearn(config);
  checkStepSize(config);
}

/** Whether a run has yet to finish its first step. */
export async function isNewRun(store: Pick<RunStore, 'steps'> | undefined): Promise<boolean> {
  return !(await store?.steps())?.some((step) => step > 0);
}
