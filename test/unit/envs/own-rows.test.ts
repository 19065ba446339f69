/** An own environment whose tasks come from rows of data. */
import { afterEach, expect, test, vi } from 'vitest';
import { ownEnvironment } from '../../../src/envs/own';
import { succeeds } from '../../../src/rollout/dry-run';
import { Program } from '../../../src/sandbox';

const ROWS = [
  { word: 'a', loud: 'A', split: 'train' },
  { word: 'b', loud: 'B', split: 'train' },
  { word: 'c', loud: 'C', split: 'dev' },
  { word: 'd', loud: 'D', split: 'test' },
];

/** `parts` begin on line 4, and replace those above them. */
function load(parts, rows?) {
  const text = `export default {
  prompt: ({ task }) => 'Shout ' + task.word,
  rewards: { right: ({ task, answer }) => answer === task.loud },
  ${parts}
};`;
  return ownEnvironment({ file: 'mine.js', text }, {}, rows);
}
const say = (content) => [{ role: 'assistant' as const, content }];
const dataOf = async (environment, split) => (await environment.tasks(split)).map(({ data }) => data);
const many = (length) => Array.from({ length }, (_, n) => ({ word: `w${n}`, loud: `W${n}` }));

afterEach(() => vi.restoreAllMocks());

test('with no tasks in the file, each row is one, in the split that it names', async () => {
  const environment = load('', ROWS);
  expect(await dataOf(environment, 'train')).toEqual(expect.arrayContaining(ROWS.slice(0, 2)));
  expect([await dataOf(environment, 'dev'), await dataOf(environment, 'test')]).toEqual([[ROWS[2]], [ROWS[3]]]);
  const [task] = await environment.tasks('dev');
  expect([await succeeds(environment, task, say('C')), await succeeds(environment, task, say('D'))]).toEqual([
    true,
    false,
  ]);
  expect(await environment.notes()).toEqual([]);
});

test('a hash places other rows, whatever the order of rows and columns, and keeps copies together', async () => {
  const rows = many(200);
  const turned = rows.toReversed().map(({ word, loud }) => ({ loud, word }));
  const [one, other] = [load('', rows), load('', [...turned, ...rows])];
  for (const [split, share] of [
    ['train', 0.65],
    ['dev', 0.1],
    ['test', 0.25],
  ] as const) {
    const tasks = await one.tasks(split);
    expect(Math.abs(tasks.length / 200 - share)).toBeLessThan(0.1);
    expect((await other.tasks(split)).map(({ id }) => id)).toEqual(tasks.flatMap(({ id }) => [id, `${id}-2`]));
  }
});

test('a function gets the rows of its split, however many', async () => {
  const tasks = "tasks: (split, rows) => rows.map(({ word }) => ({ word: split + ' ' + word })),";
  expect(await dataOf(load(tasks, ROWS), 'dev')).toEqual([{ word: 'dev c' }]);
  const rows = many(2000);
  expect(await dataOf(load('tasks: (split, rows) => rows,', rows), 'train')).toEqual(
    await dataOf(load('', rows), 'train'),
  );
});

test('with no data, a function gets only the split', async () => {
  expect(await dataOf(load('tasks: (split, count = 2) => Array(count).fill(split),'), 'dev')).toEqual(['dev', 'dev']);
});

const TOOL = "tools: { t: { description: '', run: (_, { task }) =>\ntask.price } },";

test.for([
  ['', undefined, /it has no part "tasks".*--data FILE/],
  ['tasks: (split, rows) => rows.slice(1),', undefined, /^mine\.js:4: in tasks: TypeError.*--data FILE/],
  ['tasks: [{}],', ROWS, /lists its own tasks, and would ignore the rows/],
  ['tasks: () => [{}],', ROWS, /^mine\.js:4: in tasks: it would ignore the rows/],
  ['', ROWS.slice(2), /No row of the data is in the split train/],
  ['', [{ word: 'a', Loud: 'A' }], /^mine\.js:3: the data has no column "loud"\. Its columns are "word", "Loud"\./],
  [TOOL, ROWS, /^mine\.js:5: the data has no column "price"/],
  ['state: ({ price }) => ({ price }),', ROWS, /^mine\.js:4: in state: .*no column "price"/],
  ['solve: (row) => [row.price],', ROWS, /^mine\.js:4: in solve: .*no column "price"/],
  ['tasks: (split, rows) => rows.map((row) => row.price),', ROWS, /^mine\.js:4: in tasks: .*no column "price"/],
] as const)(
  'a file and rows that do not go together are refused before training: %#',
  async ([parts, rows, message]) => {
    const environment = load(parts, rows);
    await expect(environment.tasks('train').then(() => environment.notes())).rejects.toMatchObject({
      name: 'InputError',
      message: expect.stringMatching(message),
    });
  },
);

test('a row is an ordinary object, whose columns may be tested for, added, or missing from some rows', async () => {
  const parts = `setup({ task }) { task.seen = 1; },
  system: ({ task }) => [{ done: 'x' }].map((task) => task.done).join(),
  async prompt({ task }) {
    return JSON.stringify(['price' in task ? task.price : 0, task.seen, task.hint, structuredClone(await task), \`\${task}\`]);
  },`;
  const environment = load(parts, [{ ...ROWS[0], hint: 'h' }, ROWS[2], { ...ROWS[0], hint: 'h', split: 'test' }]);
  const { messages } = await (await environment.open((await environment.tasks('dev'))[0])).start();
  expect(JSON.parse(messages[1].content)).toEqual([0, 1, null, { ...ROWS[2], seen: 1 }, '[object Object]']);
  expect(await environment.notes()).toEqual([
    { text: expect.stringContaining('lack a column'), details: ['"hint" is missing from 1 of 3 rows'] },
    { text: expect.stringContaining('both in train and held out (1)'), details: [] },
  ]);
});

test.for(['', 'tasks: (split, rows) => rows.map((row) => ({ ...row })),'])(
  'an episode moves no more memory with 100,000 rows than with 100: %j',
  { tags: 'slow' },
  async (parts) => {
    async function bytesMoved(count) {
      const environment = load(parts, many(count));
      const tasks = await environment.tasks('train');
      expect(tasks.length).toBeGreaterThan(count / 2);
      const run = vi.spyOn(Program.prototype, 'run');
      expect(await succeeds(environment, { id: 'one', data: ROWS[0] }, say('A'))).toBe(true);
      const bytes = run.mock.contexts.reduce((sum: number, { size }: Program) => sum + size, 0);
      run.mockRestore();
      return bytes;
    }
    const few = await bytesMoved(100);
    expect(few).toBeGreaterThan(0);
    expect(await bytesMoved(100_000)).toBe(few);
  },
);
