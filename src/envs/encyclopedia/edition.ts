/** An edition is one draw of the facts and the questions. It is played in the search environment. */
import type { Dataset } from '../../core/dataset';
import type { Message, Task } from '../../core/environment';
import { derive } from '../../core/seed';
import type { SearchData } from '../search/tasks';
import { drawEntities, type Entity, passagesOf } from './entries';
import { drawQuizzes, type Quiz } from './questions';

export interface Edition {
  dataset: Dataset;
  quizOf(task: Task): Quiz;
}

/** At a `scale` of 1 it uses every name, and has 1,000 questions. */
export function drawEdition(key: number, scale: number): Edition {
  const entities = drawEntities(derive(key, 'entities'), scale);
  const quizzes = drawQuizzes(entities, derive(key, 'questions'), scale);
  const byQuestion = new Map(quizzes.map((quiz) => [quiz.question, quiz]));
  return {
    dataset: {
      questions: quizzes.map(({ question, answer }) => ({ question, answers: answer === undefined ? [] : [answer] })),
      passages: passagesOf(entities),
    },
    quizOf(task: Task): Quiz {
      const quiz = byQuestion.get((task.data as SearchData).question);
      if (!quiz) throw new Error(`Task ${task.id} is not a question of this encyclopedia.`);
      return quiz;
    },
  };
}

/** The assistant's turns: a search for the name of each entity, then `reply`. */
export function searchThenSay(entities: readonly Entity[], reply: string): Message[] {
  const searches = entities.map(
    ({ name }): Message => ({
      role: 'assistant',
      content: '',
      toolCalls: [{ name: 'search', arguments: { query: name } }],
    }),
  );
  return [...searches, { role: 'assistant', content: reply }];
}
