import type { JSX } from 'preact';
import { Prose } from '../prose';
import type { PageProps } from '../state/controller';
import { LESSONS } from './content';
import { LessonPage } from './lesson-page';

export function LessonsView(props: PageProps): JSX.Element {
  const { state, controller } = props;
  const index = LESSONS.findIndex(({ id }) => id === state.route.item);
  if (index >= 0) return <LessonPage key={index} lesson={LESSONS[index]} next={LESSONS[index + 1]} {...props} />;
  return (
    <>
      <h1>Lessons</h1>
      <p>Each is a short experiment on a real agent. Predict what will happen, run it, and see why.</p>
      <ol class="lessons">
        {LESSONS.map(({ id, title, question }) => (
          <li key={id} class="card">
            <h2>
              <a href={controller.href('lessons', id)}>{title}</a>
            </h2>
            <p class="hint">
              <Prose text={question} />
            </p>
          </li>
        ))}
      </ol>
    </>
  );
}
