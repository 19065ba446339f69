/** The parts of the loop by the names that settings give them, and which settings cannot go together. */
import type { RunConfig } from '../core/config';
import { InputError } from '../core/errors';
import { isOutside } from '../core/outside';
import { adaptive } from '../rl/adaptive';
import { easy, hard } from '../rl/by-difficulty';
import { type CurriculumFactory, uniform } from '../rl/curriculum';
import { dapo } from '../rl/dapo';
import { distill } from '../rl/distill';
import { drGrpo } from '../rl/dr-grpo';
import { gigpo } from '../rl/gigpo';
import { grpo } from '../rl/grpo';
import { gspo } from '../rl/gspo';
import { loop } from '../rl/loop';
import type { Method } from '../rl/method';
import { ppo } from '../rl/ppo';
import { reinforce } from '../rl/reinforce';
import { weightsOf } from '../rl/rewards';
import { rloo } from '../rl/rloo';
import { sage } from '../rl/sage';
import { salt } from '../rl/salt';
import type { StepCredit } from '../rl/step-credit';

export const METHODS: Record<RunConfig['method'], Method> = {
  loop,
  grpo,
  rloo,
  'dr-grpo': drGrpo,
  dapo,
  gspo,
  ppo,
  sage,
  distill,
  reinforce,
};
export const STEP_CREDITS: Record<RunConfig['stepCredit'], StepCredit | undefined> = { none: undefined, salt, gigpo };
export const CURRICULA: Record<RunConfig['curriculum'], CurriculumFactory> = { uniform, easy, hard, adaptive };

/** Refuses, before anything is loaded, a run that could not work or that would ignore a setting. */
export function checkCombination(config: RunConfig): void {
  const { method, stepCredit, warmStart, teacher, endpoint, reward, env } = config;
  const { needs, chained } = METHODS[method];
  const hasTeacher = teacher.model !== undefined || teacher.run !== undefined;
  const usesTeacher = needs === 'teacher' || warmStart.source === 'teacher';
  const refusals: [when: boolean, message: string][] = [
    [
      needs !== undefined && stepCredit !== 'none',
      `stepCredit=${stepCredit} compares a group's rewards, which ${method} does not. Set stepCredit=none.`,
    ],
    [
      chained === true && (env.name !== 'assistant' || env.actions !== 'code'),
      `${method} needs an agent that writes functions. Set env.name=assistant and env.actions=code.`,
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
      (warmStart.source === 'endpoint' || reward.judge) && !(endpoint.url && endpoint.model),
      'There is no endpoint. Set endpoint.url and endpoint.model.',
    ],
    [
      reward.judge && env.name === 'assistant',
      'reward.judge compares answers to questions, and the assistant is graded by its world. Set reward.judge=false.',
    ],
    [
      reward.judge && env.name === 'own',
      'reward.judge compares answers to questions, and your environment has its own rewards. Set reward.judge=false.',
    ],
    [
      reward.judge && env.name === 'sql',
      'reward.judge compares answers in words, and a query is graded by its rows. Set reward.judge=false.',
    ],
    [
      reward.judge && isOutside(env),
      'reward.judge compares answers to questions, and the server has its own rewards. Set reward.judge=false.',
    ],
    [
      isOutside(env) && warmStart.demonstrations > 0 && warmStart.source === 'solutions',
      'A server has no solutions to imitate. Set warmStart.demonstrations=0, or warmStart.source to endpoint, teacher or chats.',
    ],
    [
      reward.mode === 'turns' && env.name !== 'assistant',
      'Only the assistant can be graded turn by turn. Set reward.mode to outcome or checks.',
    ],
    [
      weightsOf(reward.parts).has('semantic') && !reward.judge,
      'The part "semantic" needs a judge. Set reward.judge=true, or use the part "containment".',
    ],
  ];
  const refusal = refusals.find(([when]) => when);
  if (refusal) throw new InputError(refusal[1]);
}
