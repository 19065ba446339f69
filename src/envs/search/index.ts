/** Agentic search: the agent searches the user's passages over several turns, then answers or abstains. */
import type { Dataset } from '../../core/dataset';
import type { Environment, Note } from '../../core/environment';
import { InputError } from '../../core/errors';
import type { Named } from '../author';
import { done, mistake, named, type Reply } from '../author';
import type { Builder, OptionsOf } from '../descriptor';
import { fromDefinition } from '../from-definition';
import { contains, NO_ANSWER, normalise } from './answers';
import type { search } from './descriptor';
import { type Attempt, grade } from './grade';
import { longAnswerNotes } from './long-answers';
import { piecewiseRetriever } from './long-passages';
import { type SearchData, type SearchTasks, splitTasks } from './tasks';
import { bestWindow } from './window';

export type SearchOptions = Pick<OptionsOf<typeof search>, 'results' | 'passageWords'>;

const INSTRUCTIONS = `Search, then reply with only the short answer, or "${NO_ANSWER}".`;

const KEPT_SPLIT: Note = {
  text: 'This run was started without the split column, and keeps the split that it had. A new run uses the column.',
  details: [],
};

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
  const retrieve = piecewiseRetriever(dataset.passages, passageWords);
  let tasks: SearchTasks | undefined;

  function passagesFor(query: string, scope: number[] | null): string[] {
    return retrieve(query, results, scope ?? undefined).map((passage) =>
      [oneLine(passage.title), bestWindow(passage, query, passageWords)].filter(Boolean).join(': '),
    );
  }

  const environment = fromDefinition<SearchData, SearchData & Attempt>({
    tasks(split): Named<SearchData>[] {
      tasks ??= splitTasks(dataset);
      return tasks[split].map(named);
    },
    state: (task) => ({ ...task, searches: 0, retrieved: [] }),
    system: INSTRUCTIONS,
    prompt: ({ task }) => task.question,
    tools: {
      search: {
        description: 'Find passages.',
        parameters: { query: 'string' },
        run(args, { state }): string | Reply {
          const query = String(args.query).trim();
          if (query === '') return mistake('the query is empty.');
          const found = passagesFor(query, state.scope);
          state.searches++;
          state.retrieved.push(...found);
          // A small model answers better when the question is the last thing it read.
          return `${found.join('\n') || 'No results.'}\nQuestion: ${oneLine(state.question)}`;
        },
      },
    },
    onText(text, { state }): Reply {
      state.finalTurn = text;
      return done();
    },
    grade: ({ state }) => grade(state),
    solve: ({ question, answers, scope }) => [
      { tool: 'search', args: { query: question } },
      answerToShow(answers.map(oneLine), passagesFor(question, scope)),
    ],
  });
  return {
    ...environment,
    notes: async (): Promise<Note[]> => [...longAnswerNotes(dataset), ...(dataset.ignoresSplits ? [KEPT_SPLIT] : [])],
  };
}

function checkSearchable({ questions, passages }: Dataset): void {
  if (questions.length === 0) {
    throw new InputError(
      'The data has no questions. Add a file with rows such as {"question": "…", "answers": ["…"]}.',
    );
  }
  if (passages.length === 0) {
    throw new InputError(
      'The data has questions but no passages to search. Add a file with rows such as {"title": "…", "text": "…"}.',
    );
  }
}

export const build: Builder<typeof search> = (options, { dataset }) => {
  checkSearchable(dataset);
  return searchEnvironment(dataset, options);
};
