/** Wider scenarios about contacts and messages. */
import { EMAILS } from '../../apps/mail';
import { CONTACTS, MESSAGES, usualEmailOf } from '../../apps/messages';
import { ME } from '../../apps/supervisor';
import { addDays, daysFromToday, pastDate } from '../../calendar';
import type { Dice } from '../../dice';
import { scenario } from '../../scenario';
import { PEOPLE } from '../../words';
import { plantEmails, plantMessages, readdress } from './plant';
import { REMARKS } from './words';

const NEW_NUMBER = 'New number';
const PHONE = /555-\d{4}/;

function drawPhone(dice: Dice): string {
  return `555-${dice.integer(1000, 9999)}`;
}

export const updatePhone = scenario({
  name: 'update-phone',
  difficulty: 1,
  loggedOut: true,
  draw: (dice) => ({ friend: dice.pick(PEOPLE), phone: drawPhone(dice) }),
  wordings: ({ friend, phone }) => [
    `${friend} has a new phone number, ${phone}. Update my contacts.`,
    `Change the phone number of my contact ${friend} to ${phone}.`,
    `Save ${phone} as the number of ${friend}, in place of the old one.`,
  ],
  program: ({ friend, phone }, { call }) => [call('update_contact', { name: friend, phone })],
  goals(review, { friend, phone }): void {
    review.changed(
      'the number is updated',
      CONTACTS,
      ({ name }) => name === friend,
      () => ({ phone }),
    );
  },
});

export const answerWaiting = scenario({
  name: 'answer-waiting',
  difficulty: 2,
  challenge: true,
  loggedOut: true,
  draw: (dice) => ({ text: dice.pick(REMARKS) }),
  wordings: ({ text }) => [
    `Send the message "${text}" once to everyone who wrote the latest message between us.`,
    `Some people messaged me and have had no message from me since. Message each of them "${text}" once.`,
    `Where the newest message of a conversation is not mine, answer with one message: "${text}"`,
    `Find who is still waiting for an answer to a message, and send each one message that says "${text}"`,
  ],
  arrange(world, _values, dice): void {
    // No two messages of a conversation are from one day, so the dates alone say who wrote last.
    MESSAGES.removeAll(world, () => true);
    const conversations = dice.sample(PEOPLE, 9).flatMap((friend, index) => {
      const latest = pastDate(dice, 20);
      return [0, 1, 2].map((age) => {
        const theirs = age === 0 ? index < 4 : dice.chance(0.5);
        return { from: theirs ? friend : ME, to: theirs ? ME : friend, date: addDays(latest, -2 * age) };
      });
    });
    plantMessages(world, dice, conversations);
  },
  program: ({ text }, { call, all }) => [
    `const me = ${call('show_profile')}.name`,
    `const messages = ${all('list_messages')}`,
    'const waiting = messages.filter((m) => m.to === me && !messages.some((r) => r.to === m.from && r.date > m.date))',
    `for (const name of new Set(waiting.map((m) => m.from))) ${call('send_message', { to: 'name', text })}`,
  ],
  goals(review, { text }): void {
    const oldestFirst = MESSAGES.atStart(review.world).toSorted((a, b) => Date.parse(a.date) - Date.parse(b.date));
    for (const friend of PEOPLE) {
      const latest = oldestFirst.findLast(({ from, to }) => from === friend || to === friend);
      if (latest?.from === friend) review.added(`${friend} is answered`, MESSAGES, { to: friend }, { text });
    }
  },
});

export const adoptNumbers = scenario({
  name: 'adopt-numbers',
  difficulty: 3,
  challenge: true,
  loggedOut: true,
  draw: (dice) => ({ since: daysFromToday(-dice.integer(15, 60)) }),
  wordings: ({ since }) => [
    `Some contacts emailed me with the subject "${NEW_NUMBER}". For the emails dated ${since} or later, update their phone numbers.`,
    `Update my contacts' phone numbers from their "${NEW_NUMBER}" emails. Ignore emails from before ${since}.`,
    `Go through the emails titled "${NEW_NUMBER}" from ${since} on. If the sender is a contact, save the number in it as theirs.`,
  ],
  arrange(world, { since }, dice): void {
    const friends = dice.sample(PEOPLE, 4);
    const senders = [...friends.map((name) => readdress(world, dice, name)), usualEmailOf('Stranger')];
    const days = [0, dice.integer(1, 14), dice.integer(1, 14), -1, dice.integer(1, 14)];
    plantEmails(
      world,
      dice,
      senders.map((from, index) => ({
        from,
        subject: NEW_NUMBER,
        body: `From now on, reach me at ${drawPhone(dice)}.`,
        date: addDays(since, days[index]),
      })),
    );
  },
  program: ({ since }, { call, all }) => [
    `const contacts = ${all('list_contacts')}`,
    `for (const e of ${all('search_emails', { query: `"${NEW_NUMBER}"`, since })}) {`,
    '  const sender = contacts.find((c) => c.email === e.from)',
    `  const [phone] = ${call('show_email', { id: 'e.id' })}.body.match(${PHONE})`,
    `  if (sender) ${call('update_contact', { name: 'sender.name', phone: 'phone' })}`,
    '}',
  ],
  goals(review, { since }): void {
    const news = EMAILS.atStart(review.world).filter(({ subject, date }) => subject === NEW_NUMBER && date >= since);
    const phones = new Map(news.map(({ from, body }) => [from, PHONE.exec(body)?.[0]]));
    review.changed(
      'the numbers are updated',
      CONTACTS,
      ({ email }) => phones.has(email),
      ({ email }) => ({ phone: phones.get(email) }),
    );
  },
});
