import { expect, test } from 'vitest';
import { fixture, playQueries, SHOP, sqlEnvironmentOf } from '../../../support/sql';

const AGAIN = 'Call sql again with a corrected query.';
const FERRIES = fixture('ferries.sqlite');

async function replyTo(query, database = FERRIES, env = {}) {
  const environment = sqlEnvironmentOf([{ question: 'One?', query: 'SELECT 1' }], { databases: [database], env });
  return (await playQueries(environment, [query])).replies[0].content.split('\n');
}

test.each([
  [
    "SELECT ship FROM ferry WHERE port = 'Oban'",
    ['Error: no such column: port', 'Call sql again, with calls_at in place of port.'],
  ],
  ['SELECT f.port FROM ferry f', ['Error: no such column: f.port', 'Call sql again, with calls_at in place of port.']],
  // The port of a harbour is a key to join on, though it holds the same texts.
  ['SELECT calls_at FROM harbour', ['Error: no such column: calls_at', 'calls_at is a column of ferry.', AGAIN]],
  ['SELECT depth FROM ferry', ['Error: no such column: depth', 'depth is a column of harbour.', AGAIN]],
  ['SELECT name FROM ferry', ['Error: no such column: name', 'The columns of ferry are ship, calls_at.', AGAIN]],
  ['SELECT 1 FROM boat', ['Error: no such table: boat', AGAIN]],
  ["SELECT depth FROM harbour WHERE port = 'Puffin'", ['No rows.', "'Puffin' is found in ferry.ship.", AGAIN]],
  [
    "SELECT depth FROM harbour WHERE port = 'st kilda''s'",
    ['No rows.', "'St Kilda''s' is found in harbour.port.", AGAIN],
  ],
  ["SELECT depth FROM harbour WHERE port = 'Oban' AND depth > 99", ['No rows.', AGAIN]],
  ["SELECT depth FROM harbour WHERE port = 'Atlantis'", ['No rows.', AGAIN]],
])('%s', async (query, lines) => {
  expect(await replyTo(query)).toEqual(lines);
});

test('a hint names no table that the model is not shown', async () => {
  const query = "SELECT id FROM customer WHERE name = 'kettle'";
  expect(await replyTo(query, SHOP)).toContain("'kettle' is found in product.name.");
  expect(await replyTo(query, SHOP, { tables: 'customer' })).toEqual(['No rows.', AGAIN]);
});
