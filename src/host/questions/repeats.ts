/** Tells whether a question is one that we have already, in the same or in other words. */
import type { Question } from '../../core/dataset';
import { exactMatch, normalise } from '../../envs/search/answers';
import { termsOf } from '../../envs/search/terms';

/** Shares of their search terms that two questions have in common. Less will do if they have the same answer. */
const ALIKE = 0.7;
const ALIKE_WITH_SAME_ANSWER = 0.4;

export class Repeats {
  private readonly wordings = new Set<string>();
  private readonly byTerm = new Map<string, { answers: string[]; terms: number }[]>();

  add({ question, answers }: Question): void {
    this.wordings.add(normalise(question));
    const terms = new Set(termsOf(question));
    const entry = { answers, terms: terms.size };
    for (const term of terms) {
      const entries = this.byTerm.get(term);
      if (entries) entries.push(entry);
      else this.byTerm.set(term, [entry]);
    }
  }

  has({ question, answers }: Question): boolean {
    if (this.wordings.has(normalise(question))) return true;
    const terms = new Set(termsOf(question));
    const shared = new Map<{ answers: string[]; terms: number }, number>();
    for (const term of terms)
      for (const other of this.byTerm.get(term) ?? []) shared.set(other, (shared.get(other) ?? 0) + 1);
    return [...shared].some(([other, count]) => {
      const overlap = count / (terms.size + other.terms - count);
      if (overlap < ALIKE_WITH_SAME_ANSWER) return false;
      return overlap >= ALIKE || other.answers.some((theirs) => answers.some((ours) => exactMatch(ours, theirs)));
    });
  }
}
