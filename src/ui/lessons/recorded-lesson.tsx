/** A lesson on the recorded run, which stays hidden until the student has had the chance to predict it. */
import type { JSX } from 'preact';
import { RecordedCurve, RecordedExamples } from '../sql/published-run';
import type { PageProps } from '../state/controller';
import { kept } from '../state/kept';
import { useKept } from '../state/use-kept';
import { keyOf, type RecordedLesson } from './content/lesson';
import { LessonPage } from './lesson-page';

export function RecordedLessonPage({ lesson, controller }: PageProps & { lesson: RecordedLesson }): JSX.Element {
  const [shown, setShown] = useKept(kept(`lesson/${keyOf(lesson)}/shown`, false, 'browser'));
  return (
    <LessonPage lesson={lesson} controller={controller} begun={shown} findings={shown ? lesson.findings : undefined}>
      <div class="row spread">
        <h2 id="experiment">2. Read the record</h2>
        {/* It stays on the page, so that the keyboard's focus is not lost. */}
        <button
          type="button"
          class={shown ? undefined : 'primary'}
          aria-disabled={shown}
          onClick={() => setShown(true)}
        >
          Show the run
        </button>
      </div>
      {shown ? (
        <>
          <div>
            <h3>The share of questions answered correctly</h3>
            <RecordedCurve />
          </div>
          <h3>The same question before and after training</h3>
          <RecordedExamples />
        </>
      ) : (
        <p class="hint">The record comes with this page, so nothing is trained or downloaded.</p>
      )}
    </LessonPage>
  );
}
