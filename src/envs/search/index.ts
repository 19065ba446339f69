/** Agentic search: the agent searches the user's passages over several turns, then answers or abstains. */
import type { Dataset } from '../../core/dataset';
import type { Environment, Message } from '../../core/environment';
import { defineEnvironment, type Reply } from '../from-definition';
import { mistake } from '../tools';
import { contains, NO_ANSWER, normalise } from './answers';
import { type Attempt, grade } from './grade';
import { retriever } from './retriever';
import { type SearchData, type SearchTasks, splitTasks } from './tasks';
import { bestWindow } from './window';

export interface SearchOptions {
  /** Passages that a search returns. */
  results: number;
  /** A longer passage is cut to the part that best fits the query. */
  passageWords: number;
}

const INSTRUCTIONS = `Search, then reply with only the short answer, or "${NO_ANSWER}".`;

/** No-break spaces become plain ones too: they cost a model extra tokens. */
function oneLine(text: string): string {
  return text.replace(/\s+/g, ' ');
}

/** The accepted answer that is best to imitate: one that can be copied from what was retrieved. */
function answerToShow(answers: readonly string[], retrieved: readonly string[]): string {
  const worded = answers.filter((answer) => normalise(answer) !== '');
  const found = worded.filter((answer) => retrieved.some((text) => contains(text, answer)));
  const verbatim = found.find((answer) => retrieved.some((text) => text.includes(answer)));
  return verbatim ?? found[0] ?? worded[0] ?? answers[0] ?? NO_ANSWER;
}

export function searchEnvironment(dataset: Dataset, { results, passageWords }: SearchOptions): Environment {
  const retrieve = retriever(dataset.passages);
  let tasks: SearchTasks | undefined;

  function search(query: string, scope: number[] | null): string[] {
    return retrieve(query, results, scope ?? undefined).map((passage) =>
      [oneLine(passage.title), bestWindow(passage, query, passageWords)].filter(Boolean).join(': '),
    );
  }

  return defineEnvironment<SearchData, SearchData & Attempt>({
    tasks(split): SearchTasks['train'] {
      tasks ??= splitTasks(dataset);
      return tasks[split];
    },
    setup: (data): SearchData & Attempt => ({ ...data, searches: 0, retrieved: [] }),
    opening: ({ question }): Message[] => [
      { role: 'system', content: INSTRUCTIONS },
      { role: 'user', content: question },
    ],
    tools: {
      search: {
        description: 'Find passages.',
        parameters: { type: 'object', properties: { query: { type: 'string' } }, required: ['query'] },
        run(args, state): string | Reply {
          const query = String(args.query).trim();
          if (query === '') return mistake('the query is empty.');
          const found = search(query, state.scope);
          state.searches++;
          state.retrieved.push(...found);
          // A small model answers better when the question is the last thing it read.
          return `${found.join('\n') || 'No results.'}\nQuestion: ${oneLine(state.question)}`;
        },
      },
    },
    onText(text, state): Reply {
      state.finalTurn = text;
      return { done: true };
    },
    grade,
    solve: ({ question, answers, scope }): Message[] => [
      { role: 'assistant', content: '', toolCalls: [{ name: 'search', arguments: { query: question } }] },
      { role: 'assistant', content: answerToShow(answers.map(oneLine), search(question, scope)) },
    ],
  });
}
