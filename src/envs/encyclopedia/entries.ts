/** Draws the facts that link the names, and writes them as passages. */
import type { Passage } from '../../core/dataset';
import { derive, shuffled, uniformStream } from '../../core/seed';
import { type Category, NAMES, RELATIONS, SUBJECTS, type Subject } from './language';

/** An entry's facts, by the category of their value. */
export type Facts = Partial<Record<Category, string>>;

export interface Entity {
  name: string;
  subject: Subject;
  /** None if it has no entry. Then no other entry names it either. */
  facts?: Facts;
}

const SHARE_WITHOUT_ENTRY = 0.1;
const SHARE_LACKING_A_FACT = 0.4;

export function pick<T>(items: readonly T[], key: number): T {
  return items[Math.floor(uniformStream(key)() * items.length)];
}

/** `scale` is the share of the people, towns and guilds that take part. */
export function drawEntities(key: number, scale: number): Entity[] {
  const known = { ...NAMES };
  const unknown = SUBJECTS.flatMap((subject) => {
    const all = shuffled(NAMES[subject], derive(key, 'names', subject));
    const names = all.slice(0, Math.round(all.length * scale));
    const withoutEntry = names.splice(0, Math.round(names.length * SHARE_WITHOUT_ENTRY));
    known[subject] = names;
    return withoutEntry.map((name) => ({ name, subject }));
  });

  const described = SUBJECTS.flatMap((subject) =>
    known[subject].map((name, place, names) => {
      const lacksOne = place < names.length * SHARE_LACKING_A_FACT;
      const lacked = lacksOne ? pick(RELATIONS[subject], derive(key, 'lacks', name)) : undefined;
      const stated = RELATIONS[subject].filter((relation) => relation !== lacked);
      const facts = Object.fromEntries(stated.map(({ to }) => [to, pick(known[to], derive(key, 'fact', name, to))]));
      return { name, subject, facts };
    }),
  );
  return [...described, ...unknown];
}

/** The name is in the title and in the text, so a search for it ranks this entry above those that only mention it. */
export function passagesOf(entities: readonly Entity[]): Passage[] {
  return entities.flatMap(({ name, subject, facts }) => {
    if (!facts) return [];
    const clauses = RELATIONS[subject].filter(({ to }) => facts[to]).map(({ says, to }) => `${says} ${facts[to]}`);
    const last = clauses.pop();
    return [{ title: name, text: `${name} ${clauses.join(', ')} and ${last}.` }];
  });
}
