import { credit } from './credit';
import { difficulty } from './difficulty';
import { distillation } from './distillation';
import { exploration } from './exploration';
import { geoquery } from './geoquery';
import { groups } from './groups';
import { hacking } from './hacking';
import type { RecordedLesson, TrainingLesson } from './lesson';
import { longEpisodes } from './long-episodes';
import { reward } from './reward';
import { stepSize } from './step-size';
import { tokens } from './tokens';

/** In the order in which to take them. */
export const LESSONS: readonly (TrainingLesson | RecordedLesson)[] = [
  reward,
  groups,
  exploration,
  tokens,
  stepSize,
  hacking,
  longEpisodes,
  credit,
  difficulty,
  distillation,
  geoquery,
];
