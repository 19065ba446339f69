import { join } from 'node:path';
import { expect, test } from 'vitest';
import { buildEnvironment } from '../../../../src/envs';
import { inspectDataFiles } from '../../../../src/platform/node/files';
import { checkEnvironment } from '../../../../src/rollout/dry-run';
import { PRESETS } from '../../../../src/settings/presets';
import { resolveConfig } from '../../../../src/settings/resolve';
import { LIBRARY, playQueries, SHOP, sqlEnvironmentOf } from '../../../support/sql';

const CORK = { question: 'Who lives in Cork?', query: "SELECT name AS golden FROM customer WHERE town = 'Cork'" };
const RIGHT = "SELECT name FROM customer WHERE town LIKE 'cork' ORDER BY name DESC";
const schemaIn = async (environment) =>
  (await playQueries(environment, [])).opening.messages[0].content.split('\n\n')[1];

test('the questions fall in their own splits, and those that cannot be graded are named', async () => {
  const environment = sqlEnvironmentOf();
  expect(await checkEnvironment(environment)).toEqual({ tasks: 8, solved: 8, idleSolved: 0 });
  expect((await environment.tasks('dev')).map(({ data }) => data.question).sort()).toEqual([
    'How many units were sold?',
    'Where does Zoë live?',
  ]);
  expect(await environment.notes()).toEqual([
    {
      text: '2 of 10 questions cannot be graded, and are left out.',
      details: [
        '"Who lives in Oslo?": its gold query returns no rows',
        '"Which suppliers are there?": its gold query fails: no such table: supplier',
      ],
    },
  ]);
});

test('without a split, a wording decides, so that no copy of a question is held out', async () => {
  const wordings = (n) => [`What is ${n}?`, `what is  ${n}`];
  const rows = [...Array(40).keys()].flatMap((n) =>
    wordings(n).map((question) => ({ question, query: `SELECT ${n}`, split: '' })),
  );
  const environment = sqlEnvironmentOf(rows);
  const splits = await Promise.all(['train', 'dev', 'test'].map((split) => environment.tasks(split)));
  expect(splits.flat()).toHaveLength(80);
  for (const tasks of splits) {
    expect(tasks.length).toBeGreaterThan(0);
    expect(new Set(tasks.map(({ data }) => data.query)).size).toBe(tasks.length / 2);
  }
});

test('the model reads each table with an example row, the question and its hint, and never the gold query', async () => {
  const environment = sqlEnvironmentOf([{ ...CORK, evidence: 'Cork is a town.' }]);
  expect((await schemaIn(environment)).split('\n')).toEqual([
    "CREATE TABLE customer (id, name, town); -- example row: (1, 'O''Neil', 'Cork')",
    "CREATE TABLE product (id, name, price); -- example row: (1, 'kettle', 24.5)",
    'CREATE TABLE "order" (customer_id REFERENCES customer(id), product_id REFERENCES product, "unit count"); -- example row: (1, 1, 1)',
  ]);
  const { opening, replies } = await playQueries(environment, ['SELECT', 'SELECT name FROM customer', RIGHT]);
  expect(opening.messages[1]).toEqual({ role: 'user', content: 'Who lives in Cork?\nHint: Cork is a town.' });
  expect(replies[0]).toEqual({
    role: 'tool',
    content: 'Error: incomplete input\nCall sql again with a corrected query.',
    isError: true,
  });
  expect(replies[2]).toEqual({ role: 'tool', content: "name\nRavi\nO'Neil\n(2 rows)" });
  expect(JSON.stringify([opening, replies])).not.toContain('golden');
});

test.for([
  ['nothing', [], 0, 0],
  ['the right rows', [RIGHT], 1, 1],
  ['a mended query', ['SELECT nom FROM customer', RIGHT], 1, 1],
  ['the right rows and then an error', [RIGHT, 'DELETE FROM customer'], 1, 1],
  ['the right rows and then others', [RIGHT, 'SELECT name FROM customer'], 0, 1],
  ['the right rows and then none', [RIGHT, 'SELECT name FROM customer WHERE 0'], 0, 0],
  ['every candidate', ['SELECT * FROM customer'], 0, 1],
])('the reward for %s', async ([, queries, reward, returnsRows]) => {
  const { outcome } = await playQueries(sqlEnvironmentOf([CORK]), queries);
  expect(outcome).toMatchObject({ reward, success: reward === 1, metrics: { returns_rows: returnsRows } });
});

test('only a pass with one query counts as a first try', async () => {
  const firstTry = async (queries) => (await playQueries(sqlEnvironmentOf([CORK]), queries)).outcome.metrics.first_try;
  expect(await Promise.all([[RIGHT], ['SELECT', RIGHT], ['SELECT 1']].map(firstTry))).toEqual([1, 0, 0]);
});

test('with env.stopAtRows, an error or no rows leave another try, and rows end the episode', async () => {
  const environment = sqlEnvironmentOf([CORK], { env: { stopAtRows: true } });
  const { replies, outcome } = await playQueries(environment, ['SELECT', 'SELECT 1 WHERE 0', RIGHT]);
  expect([replies[1].content, outcome.success]).toEqual(['No rows.\nCall sql again with a corrected query.', true]);
  await expect(playQueries(environment, ['SELECT 1', RIGHT])).rejects.toThrow('The episode is over');
});

test.each([
  [undefined, 'A call looks like {"name": "sql", "arguments": {"query": "SELECT ..."}}.'],
  ['tags', 'A call looks like <sql>SELECT ...</sql>.'],
])('with env.callExample=%s, the system message ends with one example of a call', async (callExample, line) => {
  const environment = sqlEnvironmentOf([CORK], { env: { callExample } });
  const episode = await environment.open((await environment.tasks('train'))[0]);
  const [system] = (await episode.start()).messages;
  expect(system.content.split('\n').filter((each) => each.startsWith('A call'))).toEqual([line]);
});

test('rows beyond those shown are graded too', async () => {
  const environment = sqlEnvironmentOf([{ question: 'All?', query: 'SELECT id FROM product' }], {
    env: { results: 2 },
  });
  const { replies, outcome } = await playQueries(environment, ['SELECT id FROM product LIMIT 3']);
  expect([replies[0].content, outcome.success]).toEqual(['id\n1\n2\n(2 of 3 rows)', false]);
});

test('a turn without a call ends the episode, and its words earn nothing', async () => {
  const environment = sqlEnvironmentOf([CORK]);
  const episode = await environment.open((await environment.tasks('train'))[0]);
  await episode.start();
  expect(await episode.step({ role: 'assistant', content: "O'Neil and Ravi" })).toEqual({ reply: [], done: true });
  expect((await episode.finish()).reward).toBe(0);
});

test('env.tables chooses what is shown, and leaves out the questions that need more', async () => {
  const rows = [CORK, { question: 'How many products?', query: 'SELECT count(*) FROM product' }];
  const environment = sqlEnvironmentOf(rows, { env: { tables: ' Customer, order' } });
  expect(await schemaIn(environment)).not.toContain('TABLE product');
  expect((await environment.notes())[0].details).toEqual([
    '"How many products?": its gold query reads product, which is not in env.tables',
  ]);
  await expect(sqlEnvironmentOf(rows, { env: { tables: 'client' } }).tasks('train')).rejects.toThrow(
    'env.tables names "client", and there is no such table. The tables: customer, product, order.',
  );
});

test('views are shown and may be chosen, and what cannot be read is named', async () => {
  const rows = [{ question: 'What is new?', query: 'SELECT title FROM recent' }];
  const environment = sqlEnvironmentOf(rows, { databases: [LIBRARY] });
  expect((await schemaIn(environment)).split('\n')).toEqual([
    "CREATE TABLE book (title, year, cover); -- example row: ('Salt Roads', 1998, <blob of 2 bytes>)",
    'CREATE TABLE loan (title);',
    "CREATE TABLE recent (title); -- example row: ('The Ninth Mill')",
    "CREATE TABLE blurb (words); -- example row: ('a miller and her river')",
  ]);
  expect((await environment.notes())[0].details).toEqual(['broken']);
  expect(await sqlEnvironmentOf(rows, { databases: [LIBRARY], env: { tables: 'recent' } }).tasks('train')).toHaveLength(
    1,
  );
});

test('the budget and the date are settings', async () => {
  const slow = 'WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM n WHERE x < 50000) SELECT count(*) FROM n';
  const rows = [CORK, { question: 'Count.', query: slow }];
  expect(await sqlEnvironmentOf(rows).notes()).toEqual([]);
  const strict = sqlEnvironmentOf(rows, { env: { queryBudget: 1, today: '1999-12-31' } });
  expect((await strict.notes())[0].details[0]).toContain('raise env.queryBudget');
  expect((await playQueries(strict, ['SELECT date() AS d'])).replies[0].content).toBe('d\n1999-12-31\n(1 row)');
  expect(() => buildEnvironment(resolveConfig([PRESETS.assistant, { env: { tables: 'a' } }]), {})).toThrow(
    'ignore env.tables',
  );
});

test('each question finds its database by name', async () => {
  const book = { question: 'Books?', query: 'SELECT title FROM book', db_id: 'library' };
  const copy = { ...SHOP, name: 'copy/shop.db' };
  const both = sqlEnvironmentOf([book, { ...CORK, db_id: 'shop' }], { databases: [SHOP, LIBRARY, copy] });
  expect(await checkEnvironment(both)).toEqual({ tasks: 2, solved: 2, idleSolved: 0 });
  const notes = await sqlEnvironmentOf([book], { databases: [SHOP, LIBRARY] }).notes();
  expect(notes.at(-1)).toEqual({ text: 'No question is about these databases.', details: ['shop.sqlite'] });
});

const damaged = { name: 'shop.sqlite', bytes: SHOP.bytes.slice().fill(7, 1024, 1100) };

test.for([
  [[CORK], [SHOP, LIBRARY], 'does not say which of the 2 databases'],
  [[{ ...CORK, db_id: 'depot' }], [SHOP, LIBRARY], 'no file has that name. Add depot.sqlite'],
  [[CORK], [SHOP, { ...LIBRARY, name: 'old/shop.sqlite' }], 'different databases of one name'],
  [
    [CORK],
    [LIBRARY],
    'No question can be used. The first, "Who lives in Cork?", is left out because its gold query fails',
  ],
  [[CORK], [damaged], 'shop.sqlite: the database is damaged'],
  [[CORK], [], 'The data has no database'],
])('case %# of data that cannot be used is refused', async ([rows, databases, message]) => {
  const attempt = async () => sqlEnvironmentOf(rows, { databases }).tasks('train');
  await expect(attempt()).rejects.toMatchObject({ name: 'InputError', message: expect.stringContaining(message) });
});

test.skipIf(!process.env.REHEARSE_DATA)('GeoQuery gives the same 754 tasks in both of its shapes', async () => {
  const [plain, source] = await Promise.all(
    ['questions.jsonl', 'geography.json'].map(async (name) => {
      const paths = ['geography.sqlite', name].map((file) => join(process.env.REHEARSE_DATA, 'geoquery', file));
      return buildEnvironment(resolveConfig([PRESETS.sql]), (await inspectDataFiles(paths)).dataset);
    }),
  );
  expect(await checkEnvironment(plain)).toEqual({ tasks: 754, solved: 754, idleSolved: 0 });
  for (const split of ['train', 'dev', 'test']) expect(await source.tasks(split)).toEqual(await plain.tasks(split));
});
