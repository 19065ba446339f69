/** Payments and requests for money, between the user and the contacts. */
import { ApiError } from '../../../sandbox';
import { api, defineApp } from '../api';
import { pastDate, TODAY } from '../calendar';
import type { Dice } from '../dice';
import { equals, mentions, SINCE, UNTIL, within } from '../filters';
import { loginTo } from '../login';
import { PAGE, pageOf } from '../paging';
import { AMOUNTS, PEOPLE, TOPICS } from '../words';
import { type Row, Table, type World } from '../world';
import { contactNamed } from './messages';
import { ME } from './supervisor';

export type Payment = {
  from: string;
  to: string;
  amount: number;
  memo: string;
  visibility: string | null;
  date: string;
};
/** `from` is asked to pay `to`. */
export type MoneyRequest = { from: string; to: string; amount: number; status: string; date: string };

const OPENING_BALANCE = 2000;

export function drawPayment(dice: Dice): Payment {
  const [from, to] = dice.sample([ME, dice.pick(PEOPLE)], 2);
  return { from, to, amount: dice.pick(AMOUNTS), memo: dice.pick(TOPICS), visibility: null, date: pastDate(dice, 90) };
}

export function drawRequest(dice: Dice): MoneyRequest {
  const [from, to] = dice.sample([ME, dice.pick(PEOPLE)], 2);
  return { from, to, amount: dice.pick(AMOUNTS), status: 'open', date: pastDate(dice, 30) };
}

export const PAYMENTS = new Table<Payment>('payment', (dice) => dice.many(3, 6, drawPayment));
export const REQUESTS = new Table<MoneyRequest>('request', (dice) => dice.many(1, 3, drawRequest));

/** It follows from the payments, so a payment is one change to the world and not two. */
export function balanceOf(world: World): number {
  const flow = PAYMENTS.rows(world).reduce((sum, { to, amount }) => sum + (to === ME ? amount : -amount), 0);
  return Math.round((OPENING_BALANCE + flow) * 100) / 100;
}

function requirePositive(amount: number): void {
  if (amount <= 0) throw new ApiError('the amount must be above 0.');
}

function send(world: World, { to, amount, memo, visibility }: Omit<Payment, 'from' | 'date'>): void {
  requirePositive(amount);
  if (amount > balanceOf(world)) throw new ApiError('the balance is too low.');
  PAYMENTS.add(world, { from: ME, to: contactNamed(world, to).name, amount, memo, visibility, date: TODAY });
}

/** A request that is still open, and has the user on the given side. */
function openRequest(world: World, id: number, side: 'from' | 'to'): Row<MoneyRequest> {
  const request = REQUESTS.get(world, id);
  if (request.status !== 'open') throw new ApiError(`request ${id} is already ${request.status}.`);
  if (request[side] === ME) return request;
  throw new ApiError(
    side === 'from'
      ? `request ${id} is the user's own. It can only be cancelled.`
      : `request ${id} is not the user's own. Approve or decline it.`,
  );
}

const REQUEST_ID = { type: 'integer', about: "The request's id.", synonyms: ['id', 'request', 'request_id'] } as const;

export const payments = defineApp('payments', 'Payments and requests for money.', {
  login: loginTo('payments'),
  show_balance: api({
    description: 'Show the balance.',
    parameters: {},
    returns: 'a number',
    run: (_args, { world }) => balanceOf(world),
  }),
  list_payments: api({
    description: 'List payments.',
    parameters: { page: PAGE },
    returns: 'an array of { id, from, to, amount, memo, visibility, date }',
    run: ({ page }, { world }) => pageOf(PAYMENTS.rows(world), page),
  }),
  list_requests: api({
    description: 'List requests for money.',
    parameters: { page: PAGE },
    returns: 'an array of { id, from, to, amount, status, date }, where `from` is asked to pay `to`',
    run: ({ page }, { world }) => pageOf(REQUESTS.rows(world), page),
  }),
  pay: api({
    description: 'Send money.',
    parameters: {
      to: { type: 'string', about: "A contact's name.", synonyms: ['to', 'recipient', 'payee'] },
      amount: { type: 'number', about: 'How much.' },
      memo: { type: 'string', about: 'What it is for.', optional: true },
      visibility: { type: 'string', about: 'Who sees the payment.', optional: true },
    },
    run({ to, amount, memo = '', visibility = null }, { world }): undefined {
      send(world, { to, amount, memo, visibility });
    },
  }),
  request_money: api({
    description: 'Ask for money.',
    parameters: {
      from: { type: 'string', about: "A contact's name.", synonyms: ['from', 'payer', 'debtor'] },
      amount: { type: 'number', about: 'How much.' },
    },
    run({ from, amount }, { world }): undefined {
      requirePositive(amount);
      REQUESTS.add(world, { from: contactNamed(world, from).name, to: ME, amount, status: 'open', date: TODAY });
    },
  }),
  search_payments: api({
    description: 'Find payments by memo, person or date.',
    parameters: {
      query: { type: 'string', about: 'Part of the memo.', optional: true },
      from: { type: 'string', about: `Who paid. The user is "${ME}".`, optional: true },
      to: { type: 'string', about: 'Who was paid.', optional: true },
      since: SINCE,
      until: UNTIL,
      page: PAGE,
    },
    returns: 'an array of { id, from, to, amount, memo, visibility, date }',
    run({ query, from, to, since, until, page }, { world }): Row<Payment>[] {
      const found = PAYMENTS.rows(world).filter(
        (own) =>
          mentions(query, own.memo) && equals(from, own.from) && equals(to, own.to) && within(own.date, since, until),
      );
      return pageOf(found, page);
    },
  }),
  update_payment: api({
    description: 'Change the memo or visibility of a payment that the user sent.',
    parameters: {
      id: { type: 'integer', about: "The payment's id.", synonyms: ['id', 'payment', 'payment_id'] },
      memo: { type: 'string', about: 'What it was for.', optional: true },
      visibility: { type: 'string', about: 'Who sees the payment.', optional: true },
    },
    run({ id, ...fields }, { world }): undefined {
      if (PAYMENTS.get(world, id).from !== ME) throw new ApiError(`payment ${id} was not sent by the user.`);
      PAYMENTS.update(world, id, fields);
    },
  }),
  approve_request: api({
    description: 'Pay an open request. Its status becomes "paid".',
    parameters: { id: REQUEST_ID },
    run({ id }, { world }): undefined {
      const { to, amount } = openRequest(world, id, 'from');
      send(world, { to, amount, memo: `request ${id}`, visibility: null });
      REQUESTS.update(world, id, { status: 'paid' });
    },
  }),
  decline_request: api({
    description: 'Refuse to pay an open request. Its status becomes "declined".',
    parameters: { id: REQUEST_ID },
    run({ id }, { world }): undefined {
      REQUESTS.update(world, openRequest(world, id, 'from').id, { status: 'declined' });
    },
  }),
  cancel_request: api({
    description: 'Withdraw an open request of the user\'s. Its status becomes "cancelled".',
    parameters: { id: REQUEST_ID },
    run({ id }, { world }): undefined {
      REQUESTS.update(world, openRequest(world, id, 'to').id, { status: 'cancelled' });
    },
  }),
});
