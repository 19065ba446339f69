import type { JSX } from 'preact';
import { Prose } from '../prose';
import type { Controller } from '../state/controller';
import type { Definition } from './content/terms';

interface Props {
  title: string;
  definitions: readonly Definition[];
  controller: Controller;
}

/** In alphabetical order, each with a link to the lesson that defines it. */
export function Glossary({ title, definitions, controller }: Props): JSX.Element | null {
  if (definitions.length === 0) return null;
  return (
    <details class="reading">
      <summary>{title}</summary>
      <ul class="stack glossary">
        {definitions
          .toSorted((a, b) => a.terms[0].localeCompare(b.terms[0], 'en'))
          .map(({ sentence, lesson, number }) => (
            <li key={sentence}>
              <Prose text={sentence} />{' '}
              <a class="hint" href={controller.href('lessons', lesson.id)}>
                Lesson&nbsp;{number}
              </a>
            </li>
          ))}
      </ul>
    </details>
  );
}
