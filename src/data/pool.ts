/** Gathers the rows of several files into one dataset, in which identical passages are merged. */
import type { DataFile, Dataset, Passage } from '../core/dataset';
import { InputError } from '../core/errors';
import { checkDatabase, checkLog, isDatabase, isLogName } from './databases';
import { MAX_PASSAGES, unpackedMeter } from './limits';
import { errorAt, type Place } from './place';
import { type Entry, entriesOf } from './shapes';
import type { PlacedRow } from './source';
import { taskEntry } from './task-rows';

export class Pool {
  readonly dataset: Dataset = { questions: [], passages: [] };
  private readonly indexByTitleAndText = new Map<string, Map<string, number>>();

  /** Whether one of the files is a database, so that the rows of the others are questions about it. */
  besideDatabase = false;
  /** Whether rows get the reading of `legacy.ts`. */
  legacy = false;

  constructor(private readonly maxPassages: number = MAX_PASSAGES) {}

  /** Takes a database or its log, and returns notes on it. It leaves any other file, and returns nothing. */
  addDatabase(file: DataFile): string[] | undefined {
    if (isLogName(file.name)) {
      checkLog(file);
      return [];
    }
    if (!isDatabase(file)) return undefined;
    const notes = checkDatabase(file);
    this.dataset.databases = [...(this.dataset.databases ?? []), file];
    return notes;
  }

  /** `onEntry` sees each entry before it is added, and may refuse it. */
  add(file: string, rows: Iterable<PlacedRow>, onEntry?: (entry: Entry) => void): void {
    let entries = 0;
    // One title may stand over any number of passages.
    const spend = unpackedMeter(file);
    for (const { value, place } of rows) {
      for (const entry of entriesOf(value, place, this.besideDatabase, this.legacy)) {
        entries++;
        for (const { title } of entry.passages) spend(title.length);
        onEntry?.(entry);
        this.addEntry(entry, place);
      }
    }
    if (entries === 0) {
      throw new InputError(
        `${file}: the file has no questions and no passages, nor any chats. Check that it was saved in full.`,
      );
    }
  }

  addTasks(file: string, rows: Iterable<PlacedRow>, onEntry?: (entry: Entry) => void): void {
    const before = this.dataset.rows?.length;
    for (const { value, place } of rows) {
      const entry = taskEntry(value, place);
      onEntry?.(entry);
      if (!entry.row) continue;
      this.dataset.rows ??= [];
      this.dataset.rows.push(entry.row);
    }
    if (this.dataset.rows?.length === before)
      throw new InputError(
        `${file}: the file has no rows. Check that it was saved in full, and that a table has a header.`,
      );
  }

  private addEntry({ questions, passages, chat, sqlQuestions = [] }: Entry, place: Place): void {
    for (const question of sqlQuestions) {
      this.dataset.sqlQuestions ??= [];
      this.dataset.sqlQuestions.push(question);
    }
    if (chat) {
      this.dataset.chats ??= [];
      this.dataset.chats.push(chat);
    }
    const own = [...new Set(passages.map((passage) => this.indexOf(passage)))];
    if (this.dataset.passages.length > this.maxPassages) {
      const limit = this.maxPassages.toLocaleString('en');
      throw errorAt(place, `here the data passes the limit of ${limit} passages. Use a part of it.`);
    }
    for (const question of questions) {
      // Another question's passages could hold the answer that this one is meant to lack.
      const confined = question.answers.length === 0 && own.length > 0;
      this.dataset.questions.push(confined ? { ...question, scope: [...own] } : question);
    }
  }

  private indexOf(passage: Passage): number {
    const byText = this.indexByTitleAndText.get(passage.title) ?? new Map<string, number>();
    this.indexByTitleAndText.set(passage.title, byText);
    const index = byText.get(passage.text) ?? this.dataset.passages.push(passage) - 1;
    byText.set(passage.text, index);
    return index;
  }
}
