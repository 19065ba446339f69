/** A lesson whose runs the student trains. */
import type { JSX } from 'preact';
import { pointsOf } from '../../experiment/curves';
import { Chart } from '../chart/chart';
import { Notice } from '../notice';
import { Select } from '../select';
import type { PageProps } from '../state/controller';
import { kept } from '../state/kept';
import { useKept } from '../state/use-kept';
import { Status, Warnings } from '../train/status';
import type { RunView } from '../workers/run-view';
import { findingsOf } from './content/claims';
import { armPlan, keyOf, LESSON_SEED, type TrainingLesson } from './content/lesson';
import { LessonPage } from './lesson-page';
import { hasEarlierRuns } from './lesson-runs';
import { runLesson } from './run-lesson';
import { useExperiment } from './use-experiment';

export function TrainingLessonPage({ lesson, ...props }: PageProps & { lesson: TrainingLesson }): JSX.Element {
  const { state, controller } = props;
  const [seed, setSeed] = useKept(kept(`lesson/${keyOf(lesson)}/seed`, LESSON_SEED));
  const { runs, finished, seeds } = useExperiment(lesson, seed, props);
  const offered = [...new Set([LESSON_SEED, ...seeds, seed])].sort((a, b) => a - b);
  const busy = state.activity !== 'idle';
  const live = runs.find((each) => each && each.id === state.run?.id);
  const error = state.errors.form ?? state.errors.run ?? state.errors.list;

  const inspect = async (id: string): Promise<void> => {
    if (id === state.run?.id || (await controller.open(id))) controller.go('inspect');
  };
  const press = (): unknown =>
    busy
      ? controller.training.pause()
      : finished
        ? setSeed(Math.max(...offered) + 1)
        : runLesson(controller, lesson, seed);
  const label = busy
    ? live
      ? 'Pause'
      : 'Pause the other run'
    : finished
      ? 'Set up another seed'
      : 'Run the experiment';
  const findings = finished ? findingsOf(lesson, runs as RunView[]) : undefined;
  return (
    <LessonPage lesson={lesson} controller={controller} begun={seeds.length > 0} findings={findings}>
      <div class="row spread">
        <h2 id="experiment">
          2. Run <span class="hint">seed {seed}</span>
        </h2>
        <div class="row controls">
          {offered.length > 1 && (
            <Select
              label="Seed"
              value={String(seed)}
              options={offered.map((each) => [String(each), String(each)])}
              onChange={(value) => setSeed(Number(value))}
            />
          )}
          <button type="button" class={finished ? undefined : 'primary'} onClick={press}>
            {label}
          </button>
        </div>
      </div>
      {seeds.length === 0 && hasEarlierRuns(lesson, state.runs) && (
        <p class="hint">
          This lesson has changed since you last ran it. Those runs are still in{' '}
          <a href={controller.href('runs')}>Runs</a>.
        </p>
      )}
      <p class="hint">Each line below is one run, with any settings that are its own.</p>
      <ul class="arms">
        {lesson.arms.map(({ name, settings }, arm) => (
          <li key={name}>
            <span>
              {name}{' '}
              <code class="hint">
                {Object.entries(settings)
                  .map((entry) => entry.join('='))
                  .join(' ')}
              </code>
            </span>
            {runs[arm]?.steps.length && !state.hide.includes('inspect') ? (
              <button
                type="button"
                class="link"
                disabled={busy && runs[arm] !== live}
                onClick={() => inspect((runs[arm] as RunView).id)}
              >
                Read its episodes
              </button>
            ) : null}
          </li>
        ))}
      </ul>
      {error && <Notice kind="error">{error}</Notice>}
      {live && !finished && <Status run={live} state={state} />}
      {lesson.charts.map((chart) => (
        <div key={chart.title}>
          <h3>{chart.title}</h3>
          <Chart
            title={chart.title}
            shares={chart.shares}
            caption={chart.caption}
            lastStep={Number(armPlan(lesson, 0, seed).settings.steps)}
            series={lesson.arms.map(({ name }, look) => ({
              name,
              look,
              points: runs[look] ? pointsOf(runs[look], chart) : [],
            }))}
          />
        </div>
      ))}
      {live && <Warnings run={live} />}
    </LessonPage>
  );
}
