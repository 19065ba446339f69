/** Wider scenarios about payments and requests for money. */
import { RELATIONS } from '../../apps/messages';
import { type MoneyRequest, PAYMENTS, type Payment, REQUESTS } from '../../apps/payments';
import { BRANDS, ORDERS, PRODUCTS } from '../../apps/shop';
import { ME } from '../../apps/supervisor';
import { addDays, daysFromToday, pastDate } from '../../calendar';
import type { Dice } from '../../dice';
import { scenario } from '../../scenario';
import { PEOPLE, THINGS, TOPICS } from '../../words';
import type { World } from '../../world';
import { contactAtStart, overAPage, plantOrders, plantPayments, plantRequests, relate } from './plant';

/** Small, so that many of them leave money in the account. */
function sent(dice: Dice, date: string): Partial<Payment> {
  return { from: ME, to: dice.pick(PEOPLE), amount: dice.integer(3, 30), date };
}

function received(dice: Dice, date: string): Partial<Payment> {
  return { from: dice.pick(PEOPLE), to: ME, date };
}

function productId(world: World, name: string): number {
  return PRODUCTS.atStart(world).filter((product) => product.name === name)[0].id;
}

export const spentOn = scenario({
  name: 'spent-on',
  difficulty: 2,
  loggedOut: true,
  question: true,
  draw(dice): { memo: string; since: string; until: string } {
    const until = daysFromToday(-dice.integer(5, 30));
    return { memo: dice.pick(TOPICS), since: addDays(until, -dice.integer(30, 55)), until };
  },
  wordings: ({ memo, since, until }) => [
    `How much did I pay others for "${memo}" from ${since} to ${until}, both days included? Answer with a number.`,
    `Add up the payments that I sent with the memo "${memo}" between ${since} and ${until} inclusive. Give just the number.`,
    `From ${since} through ${until}, what was the total of my outgoing "${memo}" payments? Answer with only a number.`,
  ],
  arrange(world, { memo, since, until }, dice): void {
    const edges = [addDays(since, -1), since, until, addDays(until, 1)].map((date) => sent(dice, date));
    const inside = overAPage(dice, (own) => sent(own, addDays(since, own.integer(1, 29))));
    const payments = [...edges, ...inside, received(dice, addDays(since, 3))].map((payment) => ({ ...payment, memo }));
    plantPayments(world, dice, [...payments, { ...sent(dice, since), memo: dice.pickOther(TOPICS, memo) }]);
  },
  program: ({ memo, since, until }, { call, all }) => [
    `const me = ${call('show_profile')}.name`,
    `const payments = ${all('search_payments', { query: memo, from: 'me', since, until })}`,
    `const answer = payments.filter((p) => p.memo === ${memo}).reduce((sum, p) => sum + p.amount, 0)`,
  ],
  goals(review, { memo, since, until }): void {
    const counted = PAYMENTS.atStart(review.world).filter(
      (own) => own.from === ME && own.memo === memo && own.date >= since && own.date <= until,
    );
    review.answered(counted.reduce((sum, { amount }) => sum + amount, 0));
  },
});

export const settleRequests = scenario({
  name: 'settle-requests',
  difficulty: 3,
  loggedOut: true,
  draw: (dice) => ({ relation: dice.pick(RELATIONS), limit: dice.integer(20, 60) }),
  wordings: ({ relation, limit }) => [
    `Of the open requests for money that my "${relation}" contacts sent me, approve those of ${limit} or less and decline the rest.`,
    `Contacts marked "${relation}" have asked me for money. Decline their open requests above ${limit}, and approve their others.`,
    `Answer each open money request from a contact whose relation is "${relation}": approve it if it is at most ${limit}, else decline it.`,
  ],
  arrange(world, { relation, limit }, dice): void {
    const group = relate(world, dice, relation, 6);
    const amounts = [limit, limit + 1, dice.integer(5, limit), limit + dice.integer(2, 30), dice.integer(5, 90)];
    plantRequests(world, dice, [
      ...amounts.map((amount) => ({ from: ME, to: dice.pick(group), amount })),
      { from: ME, to: group[0], amount: limit - 1, status: 'paid' },
      { from: group[1], to: ME },
      ...overAPage(dice, (own) => ({ from: ME, to: own.pickOther(PEOPLE, ...group) })),
    ]);
  },
  program: ({ relation, limit }, { call, all }) => [
    `const group = ${all('search_contacts', { relation })}.map((c) => c.name)`,
    `for (const r of ${all('list_requests')}) {`,
    '  if (r.status !== "open" || !group.includes(r.to)) continue',
    `  if (r.amount <= ${limit}) ${call('approve_request', { id: 'r.id' })}`,
    `  else ${call('decline_request', { id: 'r.id' })}`,
    '}',
  ],
  goals(review, { relation, limit }): void {
    const theirs = ({ from, to, status }: MoneyRequest): boolean =>
      from === ME && status === 'open' && contactAtStart(review.world, to).relation === relation;
    review.changed('the requests are answered', REQUESTS, theirs, ({ amount }) => ({
      status: amount > limit ? 'declined' : 'paid',
    }));
    for (const { id, to, amount } of REQUESTS.atStart(review.world).filter(theirs)) {
      if (amount <= limit) review.added(`request ${id} is paid`, PAYMENTS, { to, amount });
    }
  },
});

export const hidePayments = scenario({
  name: 'hide-payments',
  difficulty: 2,
  challenge: true,
  loggedOut: true,
  draw: (dice) => ({ since: daysFromToday(-dice.integer(30, 80)) }),
  wordings: ({ since }) => [
    `Set the visibility of every payment that I sent on or after ${since} to "private".`,
    `Make all my outgoing payments from ${since} on "private".`,
    `Change who sees the payments that I made since ${since}, that day included: they should be "private".`,
  ],
  arrange(world, { since }, dice): void {
    const payments = [
      sent(dice, since),
      sent(dice, addDays(since, -1)),
      received(dice, addDays(since, 2)),
      ...dice.many(30, 34, (own) => sent(own, pastDate(own, 29))),
    ];
    plantPayments(
      world,
      dice,
      payments.map((payment) => ({ ...payment, visibility: dice.pick(['public', 'friends']) })),
    );
  },
  program: ({ since }, { call, all }) => [
    `const me = ${call('show_profile')}.name`,
    `for (const p of ${all('search_payments', { from: 'me', since })})`,
    `  ${call('update_payment', { id: 'p.id', visibility: '"private"' })}`,
  ],
  goals(review, { since }): void {
    review.changed(
      'the payments are private',
      PAYMENTS,
      ({ from, date }) => from === ME && date >= since,
      () => ({ visibility: 'private' }),
    );
  },
});

export const splitOrder = scenario({
  name: 'split-order',
  difficulty: 3,
  challenge: true,
  loggedOut: true,
  draw(dice): { product: string; friend: string; other: string } {
    const [friend, other] = dice.sample(PEOPLE, 2);
    return { product: `${dice.pick(BRANDS)} ${dice.pick(THINGS)}`, friend, other };
  },
  wordings: ({ product, friend, other }) => [
    `${friend}, ${other} and I share the cost of my latest order of "${product}" equally. Request their shares.`,
    `Split the total of my most recent "${product}" order three ways, and ask ${friend} and ${other} each for their part.`,
    `Request a third of what my last order of "${product}" cost from ${friend}, and another third from ${other}.`,
  ],
  arrange(world, values, dice): void {
    const product = productId(world, values.product);
    ORDERS.removeAll(world, (order) => order.product === product);
    const latest = pastDate(dice, 20);
    const prices = dice.sample([7, 11, 13, 17, 19, 23, 29], 3);
    plantOrders(
      world,
      dice,
      prices.map((price, age) => ({ product, quantity: 3, total: 3 * price, date: addDays(latest, -20 * age) })),
    );
  },
  program: ({ product, friend, other }, { call, all }) => [
    `const orders = ${all('list_orders')}.filter((o) => o.name === ${product})`,
    'const [latest] = orders.sort((a, b) => b.date.localeCompare(a.date))',
    `for (const name of [${friend}, ${other}]) ${call('request_money', { from: 'name', amount: 'latest.total / 3' })}`,
  ],
  goals(review, { product, friend, other }): void {
    const id = productId(review.world, product);
    const orders = ORDERS.atStart(review.world).filter((order) => order.product === id);
    const { total } = orders.reduce((latest, order) => (order.date > latest.date ? order : latest));
    for (const from of [friend, other])
      review.added(`${from} is asked`, REQUESTS, { from, status: 'open' }, { amount: total / 3 });
  },
});
