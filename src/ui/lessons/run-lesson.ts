/** Trains a lesson's runs one after another, whichever view is on show. */
import { lessonUnderWay } from '../state/bookmarks';
import type { Controller } from '../state/controller';
import { LESSONS } from './content';
import { armPlan, keyOf, type TrainingLesson } from './content/lesson';
import { armName, idsByArm, remember } from './lesson-runs';

async function isDone(controller: Controller, id: string): Promise<boolean> {
  const run = await controller.page.ask((manager) => manager.view(id)).catch(() => undefined);
  return run?.done !== undefined;
}

/** Trains each arm that has not finished, until one is paused or fails. */
export async function runLesson(controller: Controller, lesson: TrainingLesson, seed: number): Promise<void> {
  const { page, training } = controller;
  if (lessonUnderWay.get()) return;
  lessonUnderWay.set({ id: keyOf(lesson), seed });
  try {
    for (const arm of lesson.arms.keys()) {
      const id = idsByArm(lesson, page.state.runs, seed)[arm];
      if (id === undefined) {
        const draft = { ...armPlan(lesson, arm, seed), data: [], name: armName(lesson, arm, seed) };
        await training.start(draft, (made) => remember(lesson, { id: made, arm }));
      } else if (await isDone(controller, id)) continue;
      else if (await controller.open(id)) await training.resume();
      if (!page.state.run?.done || Object.values(page.state.errors).some(Boolean)) return;
    }
  } finally {
    lessonUnderWay.set(undefined);
  }
}

/** For after a reload, once the interrupted run is at rest again. If it did not finish, the lesson waits with it. */
export async function continueLesson(controller: Controller): Promise<void> {
  const { id, seed } = lessonUnderWay.get() ?? {};
  const lesson = LESSONS.filter((each) => 'arms' in each).find((each) => keyOf(each) === id);
  const begun = lesson && seed !== undefined ? idsByArm(lesson, controller.page.state.runs, seed) : [];
  const done = await Promise.all(begun.map((run) => run === undefined || isDone(controller, run)));
  lessonUnderWay.set(undefined);
  if (lesson && seed !== undefined && done.every(Boolean) && !controller.followedLink)
    await runLesson(controller, lesson, seed);
}
