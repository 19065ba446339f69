/** Contacts, and messages to and from them. */
import { ApiError } from '../../../sandbox';
import { api, defineApp } from '../api';
import { pastDate, TODAY } from '../calendar';
import type { Dice } from '../dice';
import { equals, mentions, SINCE, UNTIL, within } from '../filters';
import { loginTo } from '../login';
import { PAGE, pageOf } from '../paging';
import { brief } from '../parameters';
import { requireEmailAddress, requireOneOf, requireText } from '../refusals';
import { PEOPLE, TOPICS } from '../words';
import { type Row, Table, type World } from '../world';
import { ME } from './supervisor';

export type Contact = { name: string; phone: string; email: string; relation: string };
export type TextMessage = { from: string; to: string; text: string; channel: string | null; date: string };

export const RELATIONS = ['friend', 'family', 'coworker', 'neighbor'] as const;

export function usualEmailOf(name: string): string {
  return `${name.toLowerCase()}@example.com`;
}

export const CONTACTS = new Table<Contact>('contact', (dice) =>
  PEOPLE.map((name, index) => ({
    name,
    phone: `555-0${100 + index}`,
    email: usualEmailOf(name),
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

const NAME = { type: 'string', about: "The contact's name.", synonyms: ['name', 'contact', 'person'] } as const;
const DETAILS = {
  phone: { type: 'string', about: 'A phone number.', optional: true },
  email: { type: 'string', about: 'An email address.', optional: true },
  relation: { type: 'string', about: `One of ${RELATIONS.join(', ')}.`, optional: true },
} as const;

function requireDetails({ phone, email, relation }: Partial<Contact>): void {
  requireText('phone number', phone);
  requireEmailAddress(email);
  requireOneOf('relation', relation, RELATIONS);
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
  show_contact: api({
    description: 'Show one contact.',
    parameters: { name: NAME },
    returns: '{ id, name, phone, email, relation }',
    run: ({ name }, { world }) => contactNamed(world, name),
  }),
  search_contacts: api({
    description: 'Find contacts.',
    parameters: {
      query: { type: 'string', about: 'Part of a name, phone number or email address.', optional: true },
      relation: DETAILS.relation,
      page: PAGE,
    },
    returns: 'an array of { id, name, phone, email, relation }',
    run({ query, relation, page }, { world }): Row<Contact>[] {
      requireDetails({ relation });
      const found = CONTACTS.rows(world).filter(
        (contact) => mentions(query, contact.name, contact.phone, contact.email) && equals(relation, contact.relation),
      );
      return pageOf(found, page);
    },
  }),
  add_contact: api({
    description: 'Add a contact, as a friend unless a relation is given.',
    parameters: { name: NAME, ...DETAILS },
    run({ name, ...details }, { world }): undefined {
      requireText('name', name);
      requireDetails(details);
      if (name === ME || CONTACTS.find(world, { name })) throw new ApiError(`the name "${brief(name)}" is taken.`);
      const { phone = '', email = '', relation = RELATIONS[0] } = details;
      CONTACTS.add(world, { name, phone, email, relation });
    },
  }),
  update_contact: api({
    description: "Change a contact's details.",
    parameters: { name: NAME, ...DETAILS },
    run({ name, ...details }, { world }): undefined {
      requireDetails(details);
      CONTACTS.update(world, contactNamed(world, name).id, details);
    },
  }),
  delete_contact: api({
    description: 'Delete a contact. Their messages stay.',
    parameters: { name: NAME },
    run({ name }, { world }): undefined {
      CONTACTS.remove(world, contactNamed(world, name).id);
    },
  }),
  search_messages: api({
    description: 'Find messages by text, person or date.',
    parameters: {
      query: { type: 'string', about: 'Part of the text.', optional: true },
      from: { type: 'string', about: "The sender's name.", optional: true },
      to: { type: 'string', about: "The receiver's name.", optional: true },
      since: SINCE,
      until: UNTIL,
      page: PAGE,
    },
    returns: 'an array of { id, from, to, text, channel, date }',
    run({ query, from, to, since, until, page }, { world }): Row<TextMessage>[] {
      const found = MESSAGES.rows(world).filter(
        (own) =>
          mentions(query, own.text) && equals(from, own.from) && equals(to, own.to) && within(own.date, since, until),
      );
      return pageOf(found, page);
    },
  }),
  delete_message: api({
    description: 'Delete a message.',
    parameters: { id: { type: 'integer', about: "The message's id.", synonyms: ['id', 'message', 'message_id'] } },
    run({ id }, { world }): undefined {
      MESSAGES.remove(world, id);
    },
  }),
});
