/** The parts of the loop by the names that settings give them. A new one needs only its line here. */
import { adaptive } from './adaptive';
import { easy, hard } from './by-difficulty';
import { type CurriculumFactory, uniform } from './curriculum';
import { dapo } from './dapo';
import { distill } from './distill';
import { drGrpo } from './dr-grpo';
import { gigpo } from './gigpo';
import { grpo } from './grpo';
import { gspo } from './gspo';
import { loop } from './loop';
import type { Method } from './method';
import { ppo } from './ppo';
import { reinforce } from './reinforce';
import { rloo } from './rloo';
import { sage } from './sage';
import { salt } from './salt';
import type { StepCredit } from './step-credit';

export const METHODS: Record<string, Method> = {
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
export const STEP_CREDITS: Record<string, StepCredit | undefined> = { none: undefined, salt, gigpo };
export const CURRICULA: Record<string, CurriculumFactory> = { uniform, easy, hard, adaptive };
