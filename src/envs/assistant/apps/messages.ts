/** Contacts, and messages to and from them. */
import { ApiError } from '../../../sandbox';
import { api, defineApp } from '../api';
import { pastDate, TODAY } from '../calendar';
import type { Dice } from '../dice';
import { loginTo } from '../login';
import { PAGE, pageOf } from '../paging';
import { brief } from '../parameters';
import { PEOPLE, TOPICS } from '../words';
import { type Row, Table, type World } from '../world';
import { ME } from './supervisor';

export type Contact = { name: string; phone: string; email: string; relation: string };
export type TextMessage = { from: string; to: string; text: string; channel: string | null; date: string };

export const RELATIONS = ['friend', 'family', 'coworker', 'neighbor'] as const;

export const CONTACTS = new Table<Contact>('contact', (dice) =>
  PEOPLE.map((name, index) => ({
    name,
    phone: `555-0${100 + index}`,
    email: `${name.toLowerCase()}@example.com`,
    relation: dice.pick(RELATIONS),
  })),
);

export function drawMessage(dice: Dice): TextMessage {
  const [from, to] = dice.sample([ME, dice.pick(PEOPLE)], 2);
  return { from, to, text: `Any news about the ${dice.pick(TOPICS)}?`, channel: null, date: pastDate(dice, 60) };
}

export const MESSAGES = new Table<TextMessage>('message', (dice) => dice.many(3, 6, drawMessage));

/** A stranger is the model's mistake. */
export function contactNamed(world: World, name: string): Row<Contact> {
  const contact = CONTACTS.rows(world).find((other) => other.name === name);
  if (!contact) throw new ApiError(`no contact is named "${brief(name)}".`);
  return contact;
}

export const messages = defineApp('messages', 'Contacts, and messages to and from them.', {
  login: loginTo('messages'),
  list_contacts: api({
    description: 'List contacts.',
    parameters: { page: PAGE },
    returns: 'an array of { id, name, phone, email, relation }',
    run: ({ page }, { world }) => pageOf(CONTACTS.rows(world), page),
  }),
  list_messages: api({
    description: 'List messages.',
    parameters: { page: PAGE },
    returns: 'an array of { id, from, to, text, channel, date }',
    run: ({ page }, { world }) => pageOf(MESSAGES.rows(world), page),
  }),
  send_message: api({
    description: 'Send it.',
    parameters: {
      to: { type: 'string', about: "A contact's name.", synonyms: ['contact', 'person', 'receiver'] },
      text: { type: 'string', about: 'What to say.' },
      channel: { type: 'string', about: 'How to send it.', optional: true },
    },
    run({ to, text, channel = null }, { world }): undefined {
      MESSAGES.add(world, { from: ME, to: contactNamed(world, to).name, text, channel, date: TODAY });
    },
  }),
});
