import { expect, test } from 'vitest';
import { searchEnvironment } from '../../../src/envs/search';
import { piecesOf, piecewiseRetriever } from '../../../src/envs/search/long-passages';

const filler = 'rye '.repeat(100_000);
const book = { title: 'Ledger', text: `${filler}the otter sleeps in Lyon ${filler}` };

test.each([
  ['words', book.text, /\s$/],
  ['sentences', 'The mill grinds rye all day. '.repeat(1000), /\. $/],
  ['one long word', `a${'😀'.repeat(20_000)}`, /😀$/u],
])('a long passage of %s is cut into short pieces, and loses nothing', (_name, text, ending) => {
  const pieces = piecesOf({ title: 'Ledger', text }, 100).map((piece) => piece.text);
  expect(pieces.join('') === text).toBe(true);
  expect(pieces.filter((piece) => piece.length > 1200 || !ending.test(piece))).toEqual([]);
});

test('a passage of 2,000 words stays whole, as does one that a search may show', () => {
  expect(piecesOf({ title: '', text: 'grain '.repeat(2000) }, 100)).toHaveLength(1);
  expect(piecesOf({ title: '', text: 'grain '.repeat(5000) }, 5000)).toHaveLength(1);
});

test('a search returns one piece, the same each time, and a scope names whole passages', () => {
  const barge = { title: 'Barge', text: 'An otter rode the barge.' };
  const retrieve = piecewiseRetriever([book, barge], 100);
  const [found] = retrieve('otter', 1, [0]);
  expect(found.text).toContain('otter sleeps in Lyon');
  expect(found.text.length).toBeLessThanOrEqual(1200);
  expect(retrieve('sleeps', 1)[0]).toBe(found);
  expect(retrieve('otter', 3, [1])).toEqual([barge]);
});

test('the search environment finds an answer deep in a long passage', async () => {
  const questions = [{ question: 'where does the otter sleep', answers: ['Lyon'] }];
  const environment = searchEnvironment({ questions, passages: [book] }, { results: 2, passageWords: 200 });
  const episode = await environment.open({ id: 'a', data: { ...questions[0], scope: null } });
  await episode.start();
  const toolCalls = [{ name: 'search', arguments: { query: 'otter rye' } }];
  const lines = (await episode.step({ role: 'assistant', content: '', toolCalls })).reply[0].content.split('\n');
  expect(lines).toEqual([
    expect.stringContaining('otter'),
    expect.stringMatching(/^Ledger: rye/),
    expect.stringMatching(/^Question/),
  ]);
});
