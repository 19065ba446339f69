/** Ways to prepare a world that the wider scenarios share. */
import type { JsonObject } from '../../../../core/json';
import { drawFile, FILES } from '../../apps/files';
import { DRAFTS, drawDraft, drawEmail, EMAILS } from '../../apps/mail';
import { CONTACTS, contactNamed, drawMessage, MESSAGES, RELATIONS } from '../../apps/messages';
import { drawSong, SONGS } from '../../apps/music';
import { drawNote, NOTES } from '../../apps/notes';
import { drawPayment, drawRequest, PAYMENTS, REQUESTS } from '../../apps/payments';
import { drawOrder, ORDERS } from '../../apps/shop';
import { drawTodo, TODOS } from '../../apps/todo';
import type { Dice } from '../../dice';
import { PAGE_SIZE } from '../../paging';
import { PEOPLE } from '../../words';
import type { Row, Table, World } from '../../world';

type Plant<F extends JsonObject> = (world: World, dice: Dice, rows: Partial<F>[]) => Row<F>[];

/** A function that adds rows in a random order, and draws the fields that they leave out. */
function planter<F extends JsonObject>(table: Table<F>, draw: (dice: Dice) => F): Plant<F> {
  return (world, dice, rows) =>
    dice.sample(rows, rows.length).map((row) => table.add(world, { ...draw(dice), ...row }));
}

export const plantDrafts = planter(DRAFTS, drawDraft);
export const plantEmails = planter(EMAILS, drawEmail);
export const plantFiles = planter(FILES, drawFile);
export const plantMessages = planter(MESSAGES, drawMessage);
export const plantNotes = planter(NOTES, drawNote);
export const plantOrders = planter(ORDERS, drawOrder);
export const plantPayments = planter(PAYMENTS, drawPayment);
export const plantRequests = planter(REQUESTS, drawRequest);
export const plantSongs = planter(SONGS, drawSong);
export const plantTodos = planter(TODOS, drawTodo);

/** More rows than a page holds. */
export function overAPage<T>(dice: Dice, make: (dice: Dice, index: number) => T): T[] {
  return dice.many(PAGE_SIZE + 4, PAGE_SIZE + 12, make);
}

/** Makes `count` contacts, and no others, have the relation. Gives their names. */
export function relate(world: World, dice: Dice, relation: string, count: number): string[] {
  const chosen = dice.sample(PEOPLE, count);
  for (const contact of CONTACTS.rows(world)) {
    contact.relation = chosen.includes(contact.name) ? relation : dice.pickOther<string>(RELATIONS, relation);
  }
  return chosen;
}

/** Gives a contact an email address that has to be looked up. What they have sent so far is from it too. */
export function readdress(world: World, dice: Dice, name: string): string {
  const contact = contactNamed(world, name);
  const theirs = EMAILS.rows(world).filter(({ from }) => from === contact.email);
  contact.email = `${name.toLowerCase()}${dice.integer(10, 99)}@${dice.pick(['post', 'letters', 'relay'])}.example`;
  for (const email of theirs) email.from = contact.email;
  return contact.email;
}

/** As the episode found them, whatever it did to the contacts. */
export function contactAtStart(world: World, name: string): { email: string; relation: string } {
  const contact = CONTACTS.atStart(world).find((other) => other.name === name);
  if (!contact) throw new Error(`The world has no contact ${name}.`);
  return contact;
}
