/** The parts of the database job's views that need no browser. */
import { expect, test } from 'vitest';
import { clip } from '../../../src/chat/clip';
import { resultText } from '../../../src/core/query-result';
import { queryIn, queryTurn } from '../../../src/envs/sql/turns';
import { readDataFiles } from '../../../src/platform/browser/read-files';
import { rowsIn } from '../../../src/ui/episode/rows-in';

const TEXT = resultText({ columns: ['id', 'name'], rows: [1, 2, 3].map((id) => [id, `a|b ${id}`]) }, 5);

test('a result that was cut is a table of all that the model read', () => {
  const content = clip(TEXT, 37, (text) => text.length);
  expect(rowsIn({ role: 'tool', content })).toEqual({
    columns: ['id', 'name'],
    rows: [
      ['1', 'a|b 1'],
      ['2', 'a|b 2 [cut]'],
    ],
    count: 'The rest was cut (rollout.maxReplyTokens).',
  });
});

test.each([
  { role: 'assistant', content: TEXT },
  { role: 'tool', content: TEXT, isError: true },
  { role: 'tool', content: 'A title\nand a passage [cut]' },
  { role: 'tool', content: 'a | b\nprose\nmore [cut]' },
])('other text is no table: %j', (message) => {
  expect(rowsIn(message)).toBeUndefined();
});

test('a turn is edited as a bare query only if that is all of it', () => {
  const turn = queryTurn('SELECT 1');
  expect(queryIn(turn)).toBe('SELECT 1');
  const others = [
    { content: 'Let me look.' },
    { reasoning: 'One row will do.' },
    { toolCalls: [...turn.toolCalls, ...turn.toolCalls] },
    { toolCalls: [{ name: 'sql', arguments: { query: 'SELECT 1', limit: 2 } }] },
    { toolCalls: [{ name: 'search', arguments: { query: 'SELECT 1' } }] },
  ];
  for (const change of others) expect(queryIn({ ...turn, ...change })).toBeUndefined();
});

test('the limit in a browser is on all databases together, and comes before any is read', async () => {
  const files = ['a.sqlite', 'b.db'].map((name) => ({ name, size: 300 * 2 ** 20 }));
  await expect(readDataFiles(files)).rejects.toThrow(/^b\.db: with it the databases are larger than 512 MiB/);
});
