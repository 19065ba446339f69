/** The questions as tasks, each in its split. */
import type { Dataset } from '../../core/dataset';
import type { Split } from '../../core/environment';
import { hash, splitOf } from '../split-by-hash';
import { normalise } from './answers';

export type SearchData = { question: string; answers: string[]; scope: number[] | null };
export type SearchTasks = Record<Split, { id: string; data: SearchData }[]>;

export function splitTasks({ questions, passages }: Dataset): SearchTasks {
  const tasks: SearchTasks = { train: [], dev: [], test: [], challenge: [] };
  const copies = new Map<string, number>();
  for (const { question, answers, scope, split } of questions) {
    if (split === 'exclude') continue;
    const questionHash = hash(normalise(question));
    // One question may come with other answers or passages. Passages count by content, as their indices move.
    const own = scope?.map((index) => [passages[index].title, passages[index].text]);
    const id = `${questionHash.slice(0, 12)}-${hash(JSON.stringify([question, answers, own])).slice(0, 6)}`;
    const copy = (copies.get(id) ?? 0) + 1;
    copies.set(id, copy);
    tasks[split ?? splitOf(questionHash)].push({
      id: copy === 1 ? id : `${id}-${copy}`,
      data: { question, answers, scope: scope ?? null },
    });
  }
  for (const split of Object.values(tasks)) split.sort((a, b) => (a.id < b.id ? -1 : 1));
  return tasks;
}
