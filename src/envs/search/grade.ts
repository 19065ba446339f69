/** The reward is exact match of the final turn. What was retrieved is reported beside it, and earns nothing. */
import type { Outcome } from '../../core/environment';
import { answerIn, contains, exactMatch, NO_ANSWER, tokenF1 } from './answers';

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

export function grade({ question, answers, searches, retrieved, finalTurn }: Attempt): Outcome {
  const answerable = answers.length > 0;
  const accepted = answerable ? answers : [NO_ANSWER];
  const answer = answerIn(finalTurn ?? '') ?? '';
  const success = accepted.some((gold) => exactMatch(answer, gold));
  const found = answers.some((gold) => retrieved.some((text) => contains(text, gold)));
  // As in SQuAD 2, an abstention is right or wrong: it shares no credit with an answer that has the word "no".
  const allOrNothing = !answerable || exactMatch(answer, NO_ANSWER);

  return {
    reward: Number(success),
    success,
    answer: { question, given: answer, accepted: answers },
    checks: [
      { name: 'exact match', passed: success, reason: verdict(finalTurn, accepted) },
      found || !answerable
        ? { name: 'answer retrieved', passed: true }
        : { name: 'answer retrieved', passed: false, reason: 'No retrieved passage holds an accepted answer.' },
    ],
    metrics: {
      exact_match: Number(success),
      f1: allOrNothing ? Number(success) : Math.max(...answers.map((gold) => tokenF1(answer, gold))),
      containment: Number(allOrNothing ? success : answers.some((gold) => contains(answer, gold))),
      searches,
      retrieved: Number(found),
    },
  };
}
