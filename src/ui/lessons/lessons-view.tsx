import type { JSX } from 'preact';
import { Prose } from '../prose';
import type { PageProps } from '../state/controller';
import { LESSONS } from './content';
import { definitionsIn } from './content/terms';
import { Glossary } from './glossary';
import { RecordedLessonPage } from './recorded-lesson';
import { TrainingLessonPage } from './training-lesson';

export function LessonsView(props: PageProps): JSX.Element {
  const { state, controller } = props;
  const lesson = LESSONS.find(({ id }) => id === state.route.item);
  if (lesson && 'findings' in lesson) return <RecordedLessonPage key={lesson.id} lesson={lesson} {...props} />;
  if (lesson) return <TrainingLessonPage key={lesson.id} lesson={lesson} {...props} />;
  return (
    <>
      <h1>Lessons</h1>
      <p class="reading">
        These lessons show how a language model learns a job by trial and error. In each, you predict the result of a
        short experiment, look at what happens, and read why. You need to know only what a gradient is, and each lesson
        builds on those before it.
      </p>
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
      <Glossary title="All the terms of the lessons" definitions={definitionsIn(LESSONS)} controller={controller} />
    </>
  );
}
