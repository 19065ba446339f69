import { credit } from './credit';
import { difficulty } from './difficulty';
import { distillation } from './distillation';
import { exploration } from './exploration';
import { groups } from './groups';
import { hacking } from './hacking';
import type { Lesson } from './lesson';
import { reward } from './reward';
import { stepSize } from './step-size';
import { tokens } from './tokens';

/** In the order in which to take them. */
export const LESSONS: readonly Lesson[] = [
  reward,
  groups,
  exploration,
  tokens,
  stepSize,
  hacking,
  credit,
  difficulty,
  distillation,
];
