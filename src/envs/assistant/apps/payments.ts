/** Payments and requests for money, between the user and the contacts. */
import { ApiError } from '../../../sandbox';
import { api, defineApp } from '../api';
import { pastDate, TODAY } from '../calendar';
import type { Dice } from '../dice';
import { loginTo } from '../login';
import { PAGE, pageOf } from '../paging';
import { AMOUNTS, PEOPLE, TOPICS } from '../words';
import { Table, type World } from '../world';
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
      requirePositive(amount);
      if (amount > balanceOf(world)) throw new ApiError('the balance is too low.');
      PAYMENTS.add(world, { from: ME, to: contactNamed(world, to).name, amount, memo, visibility, date: TODAY });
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
});
