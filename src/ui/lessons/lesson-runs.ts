/** Which saved runs belong to a lesson. They are ordinary runs, which the reader may rename or delete. */
import { type Kept, kept } from '../state/kept';
import type { RunSummary } from '../workers/manager';
import { keyOf, type Lesson, type TrainingLesson } from './content/lesson';

export interface LessonRun {
  id: string;
  arm: number;
  seed: number;
}

/** The arm of each of the lesson's runs, by the run's id. */
export const armsOf = (lesson: Lesson): Kept<Record<string, number>> =>
  kept(`lesson/${keyOf(lesson)}/runs`, {}, 'browser');

const nameStart = ({ title, version = 1 }: Lesson): string =>
  `${title}${version === 1 ? '' : ` (version ${version})`}: `;

export const armName = (lesson: TrainingLesson, arm: number, seed: number): string =>
  `${nameStart(lesson)}${lesson.arms[arm].name}, seed ${seed}`;

export function remember(lesson: TrainingLesson, { id, arm }: Omit<LessonRun, 'seed'>): void {
  const known = armsOf(lesson).get();
  if (known[id] !== arm) armsOf(lesson).set({ ...known, [id]: arm });
}

/** A run whose id is not on record, such as one from a run file, is known by its name. */
export function lessonRuns(lesson: TrainingLesson, saved: readonly RunSummary[]): LessonRun[] {
  const known = armsOf(lesson).get();
  return saved.flatMap(({ id, name, header }) => {
    if (!header) return [];
    const { seed } = header.config;
    const arm = known[id] ?? lesson.arms.findIndex((_, each) => name === armName(lesson, each, seed));
    return arm < 0 ? [] : [{ id, arm, seed }];
  });
}

/** The id of each arm's run with this seed. */
export function idsByArm(lesson: TrainingLesson, saved: readonly RunSummary[], seed: number): (string | undefined)[] {
  const runs = lessonRuns(lesson, saved).filter((run) => run.seed === seed);
  return lesson.arms.map((_, arm) => runs.find((run) => run.arm === arm)?.id);
}

/** Whether any run was made for an earlier version of the lesson, which had other plans. */
export function hasEarlierRuns(lesson: Lesson, saved: readonly RunSummary[]): boolean {
  const earlier = Array.from({ length: (lesson.version ?? 1) - 1 }, (_, i) => ({ ...lesson, version: i + 1 }));
  return earlier.some((each) => {
    const known = armsOf(each).get();
    return saved.some(({ id, name }) => id in known || name?.startsWith(nameStart(each)));
  });
}
