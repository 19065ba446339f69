/** Core scenarios that send a message. */
import { MESSAGES } from '../../apps/messages';
import { REQUESTS } from '../../apps/payments';
import type { Rules } from '../../deployment';
import type { Review } from '../../review';
import { type Code, scenario, type Writer } from '../../scenario';
import { AMOUNTS, PEOPLE, TOPICS } from '../../words';

type News = { friend: string; topic: string };

function tell({ friend, topic }: Code<News>, { call, rules }: Writer): string[] {
  return [call('send_message', { to: friend, text: topic, channel: rules.channel })];
}

function expectTold(review: Review, { friend, topic }: News, { channel }: Rules): void {
  review.added(`${friend} is told`, MESSAGES, { to: friend }, { text: topic, channel });
}

export const messageFriend = scenario({
  name: 'message-friend',
  difficulty: 1,
  draw: (dice) => ({ friend: dice.pick(PEOPLE), topic: dice.pick(TOPICS) }),
  wordings: ({ friend, topic }) => [
    `Tell ${friend} "${topic}".`,
    `Message ${friend} with "${topic}".`,
    `Say "${topic}" to ${friend}.`,
    `Send ${friend} the message "${topic}".`,
  ],
  program: tell,
  goals: expectTold,
});

export const messageTwo = scenario<News & { other: string }>({
  name: 'message-two',
  difficulty: 2,
  challenge: true,
  draw(dice): News & { other: string } {
    const [friend, other] = dice.sample(PEOPLE, 2);
    return { friend, other, topic: dice.pick(TOPICS) };
  },
  wordings: ({ friend, other, topic }) => [
    `Tell ${friend} and ${other} "${topic}".`,
    `Message ${friend} and ${other} with "${topic}".`,
    `Say "${topic}" to ${friend} and ${other}.`,
    `Send ${friend} and ${other} the message "${topic}".`,
  ],
  program: tell,
  again: { first: 'friend', next: 'other' },
  goals(review, news, rules): void {
    for (const friend of [news.friend, news.other]) expectTold(review, { ...news, friend }, rules);
  },
});

export const requestAndTell = scenario({
  name: 'request-and-tell',
  difficulty: 3,
  draw: (dice) => ({ friend: dice.pick(PEOPLE), amount: dice.pick(AMOUNTS), topic: dice.pick(TOPICS) }),
  wordings: ({ friend, amount, topic }) => [
    `Request ${amount} from ${friend} and tell them "${topic}".`,
    `Ask ${friend} for ${amount}, then say "${topic}" to them.`,
    `Charge ${friend} ${amount} and message them with "${topic}".`,
    `Bill ${friend} ${amount}, then tell them "${topic}".`,
  ],
  program: (values, writer) => [
    writer.call('request_money', { from: values.friend, amount: values.amount }),
    ...tell(values, writer),
  ],
  goals(review, values, rules): void {
    review.added('the money is requested', REQUESTS, { from: values.friend }, { amount: values.amount });
    expectTold(review, values, rules);
  },
});
