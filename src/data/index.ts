/** Reads users' files of questions, passages and chats, in the browser and under Node alike. */
import type { DataFile, Dataset, Passage } from '../core/dataset';
import { InputError } from '../core/errors';
import { readJson } from './json';
import { entriesOf } from './shapes';
import { readText } from './text';

/** Everything in `files`, in order, with identical passages merged. Throws an `InputError` rather than skip a row. */
export function readDataset(files: readonly DataFile[]): Dataset {
  const dataset: Dataset = { questions: [], passages: [] };
  const indexByTitleAndText = new Map<string, Map<string, number>>();

  function pool(passage: Passage): number {
    const byText = indexByTitleAndText.get(passage.title) ?? new Map<string, number>();
    indexByTitleAndText.set(passage.title, byText);
    const index = byText.get(passage.text) ?? dataset.passages.push(passage) - 1;
    byText.set(passage.text, index);
    return index;
  }

  for (const file of files) {
    let entries = 0;
    for (const { value, line } of readJson(file.name, readText(file))) {
      for (const { questions, passages, chat } of entriesOf(value, { file: file.name, line })) {
        entries++;
        if (chat) {
          dataset.chats ??= [];
          dataset.chats.push(chat);
        }
        const own = [...new Set(passages.map(pool))];
        for (const question of questions) {
          // Another question's passages could hold the answer that this one is meant to lack.
          const confined = question.answers.length === 0 && own.length > 0;
          dataset.questions.push(confined ? { ...question, scope: [...own] } : question);
        }
      }
    }
    if (entries === 0) {
      throw new InputError(
        `${file.name}: the file has no questions and no passages, nor any chats. Check that it was saved in full.`,
      );
    }
  }
  return dataset;
}
