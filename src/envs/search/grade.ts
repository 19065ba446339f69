/** The reward is for a final turn that matches an accepted answer. What was retrieved is reported beside it, and earns nothing. */
import type { Check, Outcome } from '../../core/environment';
import { answerIn, contains, exactMatch, NO_ANSWER, sameAnswer, tokenF1 } from './answers';
import { withNumbersKept } from './numbers';

export interface Attempt {
  question: string;
  answers: string[];
  searches: number;
  /** Each passage as the agent saw it. */
  retrieved: string[];
  finalTurn?: string;
}

function verdict(finalTurn: string | undefined, accepted: readonly string[]): string {
  if (finalTurn === undefined) return 'The episode ended without an answer.';
  const answer = answerIn(finalTurn);
  if (answer === undefined) return 'The final turn holds several answers.';
  const expected = accepted.map((gold) => `"${gold}"`).join(' or ');
  return `${answer === '' ? 'The answer is empty' : `Answered "${answer}"`}; expected ${expected}.`;
}

function retrieval(found: boolean): Check {
  const check = { name: 'answer retrieved', passed: found };
  return found ? check : { ...check, reason: 'No retrieved passage holds an accepted answer.' };
}

export function grade({ question, answers, searches, retrieved, finalTurn }: Attempt): Outcome {
  const answerable = answers.length > 0;
  const accepted = answerable ? answers : [NO_ANSWER];
  const answer = answerIn(finalTurn ?? '') ?? '';
  const success = accepted.some((gold) => sameAnswer(answer, gold));
  const found = answers.some((gold) => retrieved.some((text) => contains(text, gold)));
  // As in SQuAD 2, an abstention is right or wrong: it shares no credit with an answer that has the word "no".
  const allOrNothing = !answerable || exactMatch(answer, NO_ANSWER);
  const [given, ...golds] = [answer, ...answers].map(withNumbersKept);

  return {
    reward: Number(success),
    success,
    answer: { question, given: answer, accepted: answers },
    checks: [
      { name: 'exact match', passed: success, reason: verdict(finalTurn, accepted) },
      ...(answerable ? [retrieval(found)] : []),
    ],
    metrics: {
      exact_match: Number(accepted.some((gold) => exactMatch(answer, gold))),
      f1: allOrNothing ? Number(success) : Math.max(...golds.map((gold) => tokenF1(given, gold))),
      containment: Number(allOrNothing ? success : golds.some((gold) => contains(given, gold))),
      searches,
      retrieved: Number(found),
    },
  };
}
