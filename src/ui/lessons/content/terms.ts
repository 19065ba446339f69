/** The course's glossary, which is made of the sentences in which the lessons define their terms. */
import type { Lesson, RecordedLesson, TrainingLesson } from './lesson';

export interface Definition {
  /** Several, if the sentence gives a short form too. */
  terms: string[];
  sentence: string;
  lesson: Lesson;
  /** The lesson's place in the course, from 1. */
  number: number;
}

/** All that a lesson says, in the order in which a student meets it. */
export function textsOf(lesson: TrainingLesson | RecordedLesson): string[] {
  const experiment =
    'findings' in lesson
      ? lesson.findings.map(({ text }) => text)
      : [
          ...lesson.arms.map(({ name }) => name),
          ...lesson.charts.flatMap(({ title, caption = '' }) => [title, caption]),
          ...lesson.claims.map(({ text }) => text),
        ];
  return [...lesson.before, lesson.question, ...lesson.choices, ...experiment, ...lesson.after];
}

/** In the singular or the plural. A term that is written with capitals must have them. */
export function mentions(text: string, term: string): boolean {
  return new RegExp(`\\b${term}s?\\b`, /^.[^A-Z]*$/.test(term) ? 'i' : '').test(text);
}

/** In the order of the lessons. */
export function definitionsIn(lessons: readonly Lesson[]): Definition[] {
  return lessons.flatMap((lesson, index) =>
    [...lesson.before, ...lesson.after]
      .flatMap((paragraph) => paragraph.split(/(?<=\.) /))
      .map((sentence) => ({
        terms: sentence.split('**').filter((_, i) => i % 2 === 1),
        sentence,
        lesson,
        number: index + 1,
      }))
      .filter(({ terms }) => terms.length > 0),
  );
}

/** The other lessons' definitions that this one needs, and those that they need in turn. */
export function definitionsFor(lesson: TrainingLesson | RecordedLesson, lessons: readonly Lesson[]): Definition[] {
  const needed: Definition[] = [];
  let text = textsOf(lesson).join(' ');
  // A definition uses only terms that were defined before it.
  for (const definition of definitionsIn(lessons).toReversed()) {
    if (definition.lesson === lesson || !definition.terms.some((term) => mentions(text, term))) continue;
    needed.unshift(definition);
    text += ` ${definition.sentence}`;
  }
  return needed;
}
