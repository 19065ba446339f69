import { useEffect } from 'preact/hooks';
import type { PageProps } from '../state/controller';
import { useViews } from '../state/use-views';
import type { RunView } from '../workers/run-view';
import type { TrainingLesson } from './content/lesson';
import { idsByArm, lessonRuns, remember } from './lesson-runs';

export interface Experiment {
  /** By arm. */
  runs: (RunView | undefined)[];
  finished: boolean;
  /** Every seed that the lesson has a run with. */
  seeds: number[];
}

export function useExperiment(lesson: TrainingLesson, seed: number, props: PageProps): Experiment {
  const all = lessonRuns(lesson, props.state.runs);
  // Those that were known by their names can then be renamed too.
  useEffect(() => {
    for (const run of all) remember(lesson, run);
  }, [all.length]);
  const ids = idsByArm(lesson, props.state.runs, seed);
  const { views } = useViews(
    ids.filter((id) => id !== undefined),
    props,
  );
  const runs = ids.map((id) => views.find((view) => view.id === id));
  return { runs, finished: runs.every((each) => each?.done), seeds: all.map((run) => run.seed) };
}
