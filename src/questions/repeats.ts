/** Tells whether a question is one that we have already, in the same or in other words. */
import type { Question } from '../core/dataset';
import { exactMatch, normalise } from '../envs/search/answers';
import { termsOf } from '../envs/search/terms';

type Asked = Pick<Question, 'question' | 'answers'>;

/** The share of their search terms that two questions must have in common, beyond none. */
export interface Likeness {
  alone: number;
  withSameAnswer: number;
}

export class Repeats {
  private readonly wordings = new Set<string>();
  private readonly byTerm = new Map<string, { answers: string[]; terms: number }[]>();

  constructor(private readonly likeness: Likeness) {}

  add({ question, answers }: Asked): void {
    this.wordings.add(normalise(question));
    const terms = new Set(termsOf(question));
    const entry = { answers, terms: terms.size };
    for (const term of terms) {
      const entries = this.byTerm.get(term);
      if (entries) entries.push(entry);
      else this.byTerm.set(term, [entry]);
    }
  }

  has({ question, answers }: Asked): boolean {
    if (this.wordings.has(normalise(question))) return true;
    const terms = new Set(termsOf(question));
    const shared = new Map<{ answers: string[]; terms: number }, number>();
    for (const term of terms)
      for (const other of this.byTerm.get(term) ?? []) shared.set(other, (shared.get(other) ?? 0) + 1);
    return [...shared].some(([other, count]) => {
      const overlap = count / (terms.size + other.terms - count);
      if (overlap < this.likeness.withSameAnswer) return false;
      return (
        overlap >= this.likeness.alone ||
        other.answers.some((theirs) => answers.some((ours) => exactMatch(ours, theirs)))
      );
    });
  }
}
