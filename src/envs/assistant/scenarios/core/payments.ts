/** Core scenarios that pay. */
import { PAYMENTS } from '../../apps/payments';
import type { Rules } from '../../deployment';
import type { Review } from '../../review';
import { type Code, scenario, type Writer } from '../../scenario';
import { AMOUNTS, PEOPLE, TOPICS } from '../../words';

type Debt = { friend: string; amount: number; topic: string };

function pay({ friend, amount, topic }: Code<Debt>, { call, rules }: Writer): string[] {
  return [call('pay', { to: friend, amount, memo: topic, visibility: rules.visibility })];
}

function expectPaid(review: Review, { friend, amount, topic }: Debt, { visibility }: Rules): void {
  review.added(`${friend} is paid`, PAYMENTS, { to: friend }, { amount, memo: topic, visibility });
}

export const payFriend = scenario({
  name: 'pay-friend',
  difficulty: 1,
  draw: (dice) => ({ friend: dice.pick(PEOPLE), amount: dice.pick(AMOUNTS), topic: dice.pick(TOPICS) }),
  wordings: ({ friend, amount, topic }) => [
    `Pay ${friend} ${amount} for "${topic}".`,
    `Send ${amount} to ${friend} for "${topic}".`,
    `I owe ${friend} ${amount} for "${topic}". Pay it.`,
    `For "${topic}", pay ${friend} ${amount}.`,
  ],
  program: pay,
  goals: expectPaid,
});

export const payTwo = scenario<Debt & { other: string }>({
  name: 'pay-two',
  difficulty: 2,
  draw(dice): Debt & { other: string } {
    const [friend, other] = dice.sample(PEOPLE, 2);
    return { friend, other, amount: dice.pick(AMOUNTS), topic: dice.pick(TOPICS) };
  },
  wordings: ({ friend, other, amount, topic }) => [
    `Pay ${friend} and ${other} ${amount} each for "${topic}".`,
    `Send ${amount} each to ${friend} and ${other} for "${topic}".`,
    `I owe ${friend} and ${other} ${amount} each for "${topic}". Pay them.`,
    `For "${topic}", pay ${friend} and ${other} ${amount} each.`,
  ],
  program: pay,
  again: { first: 'friend', next: 'other' },
  goals(review, debt, rules): void {
    for (const friend of [debt.friend, debt.other]) expectPaid(review, { ...debt, friend }, rules);
  },
});
