/** How a model is asked for a question, and how its reply is read. */
import type { Passage, Question } from '../core/dataset';
import type { Message } from '../core/environment';

const INSTRUCTIONS =
  'Write one question that the passage answers. Name its subject, so that it is clear without the passage. ' +
  'The answer is a few words copied from the passage, and is not in the question. Reply in two lines, as before.';

/** A small model follows examples better than instructions. */
const EXAMPLES: [Passage, string][] = [
  [
    {
      title: 'Varno Bridge',
      text: 'The Varno Bridge crosses the Ell. It was designed by Ida Kolm and opened in 1932.',
    },
    'Question: Who designed the Varno Bridge?\nAnswer: Ida Kolm',
  ],
  [
    { title: 'Grey Harbour', text: 'Grey Harbour is a film about two sisters. It came out in 1987 and won no prizes.' },
    'Question: When did the film Grey Harbour come out?\nAnswer: 1987',
  ],
];

function shown({ title, text }: Passage): Message {
  return {
    role: 'user',
    content: `Passage: ${title && `${title}. `}${text}\n\nWrite a question and its short answer.`,
  };
}

export function promptFor(passage: Passage): Message[] {
  return [
    { role: 'system', content: INSTRUCTIONS },
    ...EXAMPLES.flatMap(([example, content]): Message[] => [shown(example), { role: 'assistant', content }]),
    shown(passage),
  ];
}

export function questionIn(reply: string): Question | undefined {
  const match = /\bQuestion:[ \t]*(\S.*?)\s+Answer:[ \t]*(\S.*)/i.exec(reply.replaceAll('**', ''));
  if (!match) return undefined;
  // A full stop ends the line, unless it belongs to an abbreviation such as "U.S."
  const answer = match[2].trim().replace(/^([^.]+)\.$/, '$1');
  return { question: match[1], answers: [answer] };
}
