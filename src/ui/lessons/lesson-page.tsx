import type { JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { pointsOf } from '../../experiment/curves';
import { Chart } from '../chart/chart';
import { Notice } from '../notice';
import { Prose } from '../prose';
import { Select } from '../select';
import type { PageProps } from '../state/controller';
import { kept } from '../state/kept';
import { useKept } from '../state/use-kept';
import { Status, Warnings } from '../train/status';
import type { RunView } from '../workers/run-view';
import { armPlan, findingsOf, LESSON_SEED, type Lesson } from './content/lesson';
import { runLesson } from './run-lesson';
import { useExperiment } from './use-experiment';

function Paragraphs({ texts }: { texts: readonly string[] }): JSX.Element {
  return (
    <>
      {texts.map((text) => (
        <p key={text}>
          <Prose text={text} />
        </p>
      ))}
    </>
  );
}

function Explanation({ lesson, runs, guess }: { lesson: Lesson; runs: RunView[]; guess?: number }): JSX.Element {
  return (
    <section class="stack" aria-labelledby="why">
      <h2 id="why">3. See why</h2>
      <p>
        <strong>{guess === lesson.answer ? 'As you predicted' : 'The expected answer'}:</strong>{' '}
        <Prose text={lesson.choices[lesson.answer]} />
      </p>
      <ul class="checks" aria-label="What your runs show">
        {findingsOf(lesson, runs).map(({ text, holds }) => (
          <li key={text} class={holds ? 'passed' : 'failed'}>
            <span aria-hidden="true">{holds ? '✓' : '✕'}</span>
            <p>
              {text} {!holds && <strong>That is not the expected effect. Runs vary: try another seed.</strong>}
            </p>
          </li>
        ))}
      </ul>
      <Paragraphs texts={lesson.after} />
    </section>
  );
}

export function LessonPage({ lesson, next, ...props }: PageProps & { lesson: Lesson; next?: Lesson }): JSX.Element {
  const { state, controller } = props;
  const [guess, setGuess] = useKept(kept<number | undefined>(`lesson/${lesson.id}/guess`, undefined, 'browser'));
  const [seed, setSeed] = useKept(kept(`lesson/${lesson.id}/seed`, LESSON_SEED));
  const { runs, finished, seeds } = useExperiment(lesson, seed, props);
  const begun = seeds.length > 0;
  const offered = [...new Set([LESSON_SEED, ...seeds, seed])].sort((a, b) => a - b);
  const title = useRef<HTMLHeadingElement>(null);
  useEffect(() => title.current?.focus(), []);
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
  return (
    <div class="split lesson">
      <div class="stack reading">
        <a href={controller.href('lessons')}>All lessons</a>
        <h1 ref={title} tabIndex={-1}>
          {lesson.title}
        </h1>
        <Paragraphs texts={lesson.before} />
        <h2>1. Predict</h2>
        <fieldset class="stack tight" disabled={begun}>
          <legend>
            <Prose text={lesson.question} />
          </legend>
          {lesson.choices.map((choice, index) => (
            <label key={choice} class="choice">
              <input type="radio" name="guess" checked={guess === index} onChange={() => setGuess(index)} />
              <span>
                <Prose text={choice} />
              </span>
            </label>
          ))}
        </fieldset>
        <p class="hint">
          {begun
            ? 'The experiment has begun, so the prediction is fixed.'
            : 'Choose before you run the experiment. You cannot change it afterwards.'}
        </p>
      </div>
      <section class="card stack experiment" aria-labelledby="experiment">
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
      </section>
      <div class="stack reading">
        {finished && <Explanation lesson={lesson} runs={runs as RunView[]} guess={guess} />}
        {finished && next && <a href={controller.href('lessons', next.id)}>Next: {next.title}</a>}
      </div>
    </div>
  );
}
