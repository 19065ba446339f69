/** Which saved runs belong to a lesson. They are ordinary runs, which the reader may rename or delete. */
import { type Kept, kept } from '../state/kept';
import type { RunSummary } from '../workers/manager';
import type { Lesson } from './content/lesson';

export interface LessonRun {
  id: string;
  arm: number;
  seed: number;
}

/** The arm of each of the lesson's runs, by the run's id. */
export const armsOf = ({ id }: Lesson): Kept<Record<string, number>> => kept(`lesson/${id}/runs`, {}, 'browser');

export const armName = ({ title, arms }: Lesson, arm: number, seed: number): string =>
  `${title}: ${arms[arm].name}, seed ${seed}`;

export function remember(lesson: Lesson, { id, arm }: Omit<LessonRun, 'seed'>): void {
  const known = armsOf(lesson).get();
  if (known[id] !== arm) armsOf(lesson).set({ ...known, [id]: arm });
}

/** A run whose id is not on record, such as one from a run file, is known by its name. */
export function lessonRuns(lesson: Lesson, saved: readonly RunSummary[]): LessonRun[] {
  const known = armsOf(lesson).get();
  return saved.flatMap(({ id, name, header }) => {
    if (!header) return [];
    const { seed } = header.config;
    const arm = known[id] ?? lesson.arms.findIndex((_, each) => name === armName(lesson, each, seed));
    return arm < 0 ? [] : [{ id, arm, seed }];
  });
}

/** The id of each arm's run with this seed. */
export function idsByArm(lesson: Lesson, saved: readonly RunSummary[], seed: number): (string | undefined)[] {
  const runs = lessonRuns(lesson, saved).filter((run) => run.seed === seed);
  return lesson.arms.map((_, arm) => runs.find((run) => run.arm === arm)?.id);
}
