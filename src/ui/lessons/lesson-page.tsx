/** What every lesson has: its text, a prediction, and the explanation once there are findings. */
import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useMemo, useRef } from 'preact/hooks';
import { Prose } from '../prose';
import type { Controller } from '../state/controller';
import { kept } from '../state/kept';
import { useKept } from '../state/use-kept';
import { LESSONS } from './content';
import type { Finding } from './content/claims';
import { keyOf, type RecordedLesson, type TrainingLesson } from './content/lesson';
import { definitionsFor } from './content/terms';
import { Glossary } from './glossary';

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

interface ExplanationProps {
  lesson: TrainingLesson | RecordedLesson;
  findings: readonly Finding[];
  guess?: number;
}

function Explanation({ lesson, findings, guess }: ExplanationProps): JSX.Element {
  return (
    <section class="stack" aria-labelledby="why">
      <h2 id="why">3. See why</h2>
      <p>
        <strong>{guess === lesson.answer ? 'As you predicted' : 'The expected answer'}:</strong>{' '}
        <Prose text={lesson.choices[lesson.answer]} />
      </p>
      <ul class="checks" aria-label={'findings' in lesson ? 'What the record shows' : 'What your runs show'}>
        {findings.map(({ text, holds }) => (
          <li key={text} class={holds ? 'passed' : 'failed'}>
            <span aria-hidden="true">{holds ? '✓' : '✕'}</span>
            <p>
              {text} {!holds && <strong>That is not the expected effect. Runs vary, so try another seed.</strong>}
            </p>
          </li>
        ))}
      </ul>
      <Paragraphs texts={lesson.after} />
    </section>
  );
}

interface Props {
  lesson: TrainingLesson | RecordedLesson;
  controller: Controller;
  /** The student may have seen a result, so the prediction is fixed. */
  begun: boolean;
  findings?: readonly Finding[];
  /** The experiment, with a heading whose id is `experiment`. */
  children: ComponentChildren;
}

export function LessonPage({ lesson, controller, begun, findings, children }: Props): JSX.Element {
  const [guess, setGuess] = useKept(kept<number | undefined>(`lesson/${keyOf(lesson)}/guess`, undefined, 'browser'));
  const definitions = useMemo(() => definitionsFor(lesson, LESSONS), [lesson]);
  const next = LESSONS.at(LESSONS.indexOf(lesson) + 1);
  const title = useRef<HTMLHeadingElement>(null);
  useEffect(() => title.current?.focus(), []);
  return (
    <div class="split lesson">
      <div class="stack reading">
        <a href={controller.href('lessons')}>All lessons</a>
        <h1 ref={title} tabIndex={-1}>
          {lesson.title}
        </h1>
        <Paragraphs texts={lesson.before} />
        <Glossary title="Terms from earlier lessons" definitions={definitions} controller={controller} />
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
            ? 'You have gone on to part 2, so your prediction is fixed.'
            : 'Choose before you go on to part 2. You cannot change your choice afterwards.'}
        </p>
      </div>
      <section class="card stack experiment" aria-labelledby="experiment">
        {children}
      </section>
      <div class="stack reading">
        {findings && <Explanation lesson={lesson} findings={findings} guess={guess} />}
        {findings && next && <a href={controller.href('lessons', next.id)}>Next: {next.title}</a>}
      </div>
    </div>
  );
}
