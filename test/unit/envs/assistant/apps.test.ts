/** What each app does, above all through the APIs that no reference solution calls. */
import { beforeEach, expect, test } from 'vitest';
import type { Session } from '../../../../src/envs/assistant/api';
import { startSession } from '../../../../src/envs/assistant/attempt';
import { changesOf } from '../../../../src/envs/assistant/changes';
import { DEPLOYMENTS } from '../../../../src/envs/assistant/deployment';
import { callApi } from '../../../../src/envs/assistant/dispatch';
import { apiNamed } from '../../../../src/envs/assistant/program';
import { ApiError } from '../../../../src/sandbox';
import { dataOf, named, taskOf } from './play';

const task = taskOf('pay-friend');
let session: Session;

beforeEach(() => {
  session = startSession(dataOf(task), DEPLOYMENTS.home);
});

/** Takes the declared names of parameters. */
// biome-ignore lint/suspicious/noExplicitAny: each API has a result of its own shape
function call(api: string, args: object = {}): any {
  const given = Object.entries(args).map(([declared, value]) => [named(task, api, declared), value]);
  return structuredClone(callApi(session, apiNamed(api).app, api, Object.fromEntries(given)));
}

/** The call is the model's mistake, and changes nothing. */
function refused(api: string, args: object, reason: string) {
  const before = structuredClone(changesOf(session.world));
  expect(() => call(api, args)).toThrow(ApiError);
  expect(() => call(api, args)).toThrow(reason);
  expect(changesOf(session.world)).toEqual(before);
}

test('files are copied, shared and deleted', () => {
  const { id } = call('copy_file', { id: 1, folder: 'spare' });
  const { name, size } = call('show_file', { id: 1 });
  expect(call('search_files', { owner: 'Robin', query: name.toUpperCase(), since: '2025-06-18' })).toEqual([
    { id, name, size, folder: 'spare', date: '2025-06-18', year: 2025, owner: 'Robin' },
  ]);
  expect(call('list_folders')).toContainEqual({ name: 'spare', count: 1 });
  refused('copy_file', { id, folder: ' ' }, 'the folder must not be empty');
  refused('share_file', { id, person: 'Nobody' }, 'no contact is named "Nobody"');

  const sharers = () => call('list_shares').filter(({ file }) => file === id);
  for (const person of ['Ana', 'Ben', 'Ben']) call('share_file', { id, person });
  call('unshare_file', { id, person: 'Ana' });
  refused('unshare_file', { id, person: 'Ana' }, 'is not shared');
  expect(sharers()).toEqual([{ file: id, person: 'Ben' }]);
  call('delete_file', { id });
  expect(sharers()).toEqual([]);
  refused('show_file', { id }, `no file has the id ${id}`);
});

test('contacts and messages come and go', () => {
  call('add_contact', { name: 'Oda', email: 'oda@fjord.example' });
  expect(call('search_contacts', { query: 'fjord' })).toMatchObject([{ name: 'Oda', relation: 'friend' }]);
  refused('add_contact', { name: 'Oda' }, 'is taken');
  refused('update_contact', { name: 'Oda', relation: 'rival' }, 'must be one of friend, family, coworker, neighbor');
  refused('update_contact', { name: 'Oda' }, 'nothing to change');

  call('send_message', { to: 'Oda', text: 'Hello' });
  call('delete_contact', { name: 'Oda' });
  refused('send_message', { to: 'Oda', text: 'Hello' }, 'no contact is named');
  const [message] = call('search_messages', { to: 'Oda', query: 'hello' });
  call('delete_message', { id: message.id });
  expect(call('search_messages', { to: 'Oda' })).toEqual([]);
});

test('songs are rated, and playlists renamed', () => {
  for (const stars of [2, 5]) call('rate_song', { id: 1, stars });
  refused('rate_song', { id: 1, stars: 6 }, 'from 1 to 5');
  call('save_song', { id: 1, playlist: 'a' });
  call('save_song', { id: 2, playlist: 'b' });
  refused('rename_playlist', { playlist: 'a', name: 'b' }, 'is taken');
  call('rename_playlist', { playlist: 'a', name: 'c' });
  expect(call('show_song', { id: 1 })).toMatchObject({ stars: 5, playlists: expect.arrayContaining(['c']) });
  expect(call('list_playlists')).toContainEqual({ name: 'c', count: 1 });
  refused('show_playlist', { playlist: 'a' }, 'no playlist is named "a"');
  refused('unsave_song', { id: 2, playlist: 'c' }, 'is not on that playlist');
  refused('unfollow_artist', { artist: 'Nobody' }, 'does not follow');
});

test('notes are rewritten', () => {
  call('update_note', { id: 1, text: 'one', tag: 'lists' });
  call('append_to_note', { id: 1, line: 'two' });
  expect(call('show_note', { id: 1 })).toMatchObject({ text: 'one\ntwo', tag: 'lists' });
  expect(call('search_notes', { tag: 'lists' })).toMatchObject([{ id: 1 }]);
  refused('update_note', { id: 1, title: '' }, 'must not be empty');
});

test('a request is answered once, and only from the right side', () => {
  session = startSession({ ...dataOf(taskOf('settle-requests')), naming: session.naming }, DEPLOYMENTS.home);
  session.loggedOut = [];
  const theirs = call('list_requests').find(({ from, status }) => from === 'Robin' && status === 'open');
  const balance = call('show_balance');
  refused('cancel_request', { id: theirs.id }, 'Approve or decline it');
  call('approve_request', { id: theirs.id });
  expect(call('show_balance')).toBe(balance - theirs.amount);
  refused('decline_request', { id: theirs.id }, 'is already paid');

  call('request_money', { from: 'Ana', amount: 5 });
  const own = call('list_requests', { page: 2 }).at(-1);
  refused('approve_request', { id: own.id }, 'can only be cancelled');
  call('cancel_request', { id: own.id });
  expect(call('list_requests', { page: 2 }).at(-1)).toEqual({ ...own, status: 'cancelled' });
  refused('pay', { to: 'Ana', amount: balance }, 'the balance is too low');
});

test('to-dos move between lists', () => {
  call('update_todo', { id: 1, list: 'someday', due: '2026-01-01' });
  expect(call('search_todos', { list: 'someday' })).toMatchObject([{ id: 1, due: '2026-01-01' }]);
  expect(call('list_todo_lists')).toContainEqual({ name: 'someday', count: 1 });
  refused('update_todo', { id: 1, due: 'tomorrow' }, 'a date as YYYY-MM-DD');
});

test('mail is listed newest first, answered, drafted and blocked', () => {
  const dates = call('list_emails').map(({ date }) => date);
  expect(dates).toEqual(dates.toSorted().toReversed());

  const { from, subject } = call('show_email', { id: 1 });
  call('reply_to_email', { id: 1, body: 'Yes.' });
  const [sent] = call('list_emails', { folder: 'sent' });
  expect(call('show_email', { id: sent.id })).toMatchObject({ to: from, subject: `Re: ${subject}`, body: 'Yes.' });
  refused('reply_to_email', { id: sent.id, body: 'No.' }, "the user's own");
  refused('send_email', { to: 'Ana', subject: '', body: '' }, '"Ana" is not an email address');
  refused('save_attachment', { id: 1, name: 'a.pdf', folder: 'work' }, 'has no attachment "a.pdf"');
  call('delete_email', { id: sent.id });

  const draft = call('save_draft', { to: from, subject: 'Later', body: 'Hm.' });
  expect(call('list_drafts').at(-1)).toEqual({ ...draft, to: from, subject: 'Later', body: 'Hm.' });
  call('delete_draft', draft);

  call('block_sender', { address: from });
  expect(call('list_blocked')).toContain(from);
  call('unblock_sender', { address: from });
  refused('unblock_sender', { address: from }, 'is not blocked');
  expect(changesOf(session.world)).toEqual([]);
});

test('the shop sells what is in stock, for a card that has not expired', () => {
  const products = call('search_products');
  const [first, second] = products.filter(({ available }) => available);
  const [valid, expired] = call('list_cards').sort((a, b) => b.expires.localeCompare(a.expires));
  const checkout = { address: call('list_addresses')[1].label, card: valid.id };
  refused('place_order', checkout, 'the cart is empty');
  refused('add_to_cart', { id: products.find(({ available }) => !available).id }, 'out of stock');
  refused('add_to_cart', { id: first.id, quantity: 0 }, 'from 1 to 99');

  for (const id of [first.id, second.id, first.id]) call('add_to_cart', { id });
  call('remove_from_cart', { id: second.id });
  expect(call('show_cart')).toEqual([{ product: first.id, name: first.name, price: first.price, quantity: 2 }]);
  refused('place_order', { ...checkout, card: expired.id }, 'has expired');
  refused('place_order', { ...checkout, address: 'moon' }, 'one of home, work, cabin');
  const [id] = call('place_order', checkout);
  expect(call('show_cart')).toEqual([]);
  expect(call('show_order', { id })).toMatchObject({ ...checkout, name: first.name, total: 2 * first.price });
  refused('return_order', { id }, 'Only a delivered order can be returned');
  refused('cancel_order', { id: 1 }, 'Only a placed order can be cancelled');

  call('add_to_wishlist', { id: first.id });
  expect(call('show_wishlist')).toContainEqual(call('show_product', { id: first.id }));
  expect(call('list_categories')).toContain(first.category);
});
