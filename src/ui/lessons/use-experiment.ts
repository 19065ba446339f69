/** A lesson's runs. They are ordinary saved runs, found again by their names. */

import type { PageProps } from '../state/controller';
import { useViews } from '../state/use-views';
import type { RunView } from '../workers/run-view';
import { armPlan, type Lesson } from './content/lesson';

export interface Experiment {
  /** By arm. */
  runs: (RunView | undefined)[];
  finished: boolean;
  /** Trains each arm that has not finished, until one is paused or fails. */
  run(): Promise<void>;
}

export function useExperiment(lesson: Lesson, seed: number, props: PageProps): Experiment {
  const { page, training } = props.controller;
  const nameOf = (arm: number): string => `${lesson.title}: ${lesson.arms[arm].name}, seed ${seed}`;
  const ids = lesson.arms.map(
    (_, arm) => props.state.runs.find(({ name, header }) => header && name === nameOf(arm))?.id,
  );
  const { views } = useViews(
    ids.filter((id) => id !== undefined),
    props,
  );
  const runs = ids.map((id) => views.find((view) => view.id === id));

  async function run(): Promise<void> {
    for (const [arm, id] of ids.entries()) {
      if (runs[arm]?.done) continue;
      if (id === undefined) await training.start({ ...armPlan(lesson, arm, seed), data: [], name: nameOf(arm) });
      else if (await props.controller.open(id)) await training.resume({});
      if (!page.state.run?.done || Object.values(page.state.errors).some(Boolean)) return;
    }
  }
  return { runs, finished: runs.every((each) => each?.done), run };
}
