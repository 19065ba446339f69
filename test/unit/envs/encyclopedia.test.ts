import { beforeAll, describe, expect, test } from 'vitest';
import { encyclopedia, encyclopediaEnvironment } from '../../../src/envs/encyclopedia';
import { encyclopediaCorpus } from '../../../src/envs/encyclopedia/corpus';
import { NAMES } from '../../../src/envs/encyclopedia/language';
import { retriever } from '../../../src/envs/search/retriever';

const environment = encyclopediaEnvironment({ results: 1, passageWords: 50 });
const [train, dev, held] = await Promise.all(
  (['train', 'dev', 'test'] as const).map((split) => environment.tasks(split)),
);
const say = (content) => ({ role: 'assistant', content });
const share = (items, holds) => items.filter(holds).length / items.length;
const ALL_NAMES = new Set(Object.values(NAMES).flat());
const namesIn = (text) => text.match(/\w+/g).filter((word) => ALL_NAMES.has(word));

async function play(task, turns) {
  const episode = await environment.open(task);
  const opening = await episode.start();
  const replies = [];
  for (const turn of turns) replies.push(...(await episode.step(turn)).reply.map(({ content }) => content));
  return { task, turns, opening, replies, ...(await episode.finish()) };
}

/** Reads the answer off the entries, knowing only English: it shares nothing with the generator but the names. */
function readAnswer(question, entryOf) {
  const after = (entry, words) => entry?.match(new RegExp(`(?:${words}) (\\w+)`))?.[1];
  const bridges = { home: 'lives in', guild: 'joined', mayor: 'has mayor', seat: 'meets in', master: 'has master' };
  const asked = question.replace(/^Who is the \w+ of/, 'Who');
  const [name] = namesIn(asked);
  const bridge = asked.match(/the (\w+) of/)?.[1];
  const entry = entryOf(bridge ? after(entryOf(name), bridges[bridge]) : name);
  if (/^Who/.test(asked)) return after(entry, 'has mayor|has master');
  if (/When|year/.test(asked)) return after(entry, 'born in|dates from');
  if (/river/.test(asked)) return after(entry, 'lies on');
  return after(entry, /join|belong/.test(asked) ? 'joined' : 'lives in|meets in');
}

describe.each([0, 1, 2])('edition %i', (seed) => {
  const { questions, passages } = encyclopedia(seed);

  test('its questions differ, and their answers are what the entries say', () => {
    const entryOf = (name) => passages.find(({ title }) => title === name)?.text;
    expect(new Set(questions.map(({ question }) => question)).size).toBe(1000);
    expect(questions.map(({ answers }) => answers[0])).toEqual(
      questions.map(({ question }) => readAnswer(question, entryOf)),
    );
  });

  test('a name finds its own entry first, or nothing if it has none', () => {
    const retrieve = retriever(passages);
    for (const name of [...NAMES.person, ...NAMES.town, ...NAMES.guild]) {
      expect(retrieve(name, 1)).toEqual(passages.filter(({ title }) => title === name));
    }
  });
});

test('the seed alone decides an edition, and another seed links the names otherwise', () => {
  expect(encyclopedia(1)).toEqual(encyclopedia(1));
  const texts = new Set(encyclopedia(1).passages.map(({ text }) => text));
  expect(share(encyclopedia(2).passages, ({ text }) => texts.has(text))).toBeLessThan(0.02);
});

describe('the shipped edition', () => {
  let solved = [];
  const ofKind = (kind) => solved.filter(({ metrics }) => `success/${kind}` in metrics);
  beforeAll(async () => {
    const tasks = [...train, ...dev, ...held];
    solved = await Promise.all(tasks.map(async (task) => play(task, await environment.solve(task))));
  });

  test('has enough held-out tasks, and each task reports one kind', () => {
    expect(dev.length).toBeGreaterThan(80);
    expect(held.length).toBeGreaterThan(200);
    expect(['one_hop', 'two_hop', 'unanswerable'].map((kind) => ofKind(kind).length)).toEqual([450, 350, 200]);
  });

  test('solutions pass every check, and search only for names that they have just read', () => {
    expect(solved.filter(({ success, checks }) => !success || checks.some(({ passed }) => !passed))).toEqual([]);
    for (const { task, turns, replies } of solved) {
      const read = [task.data.question, ...replies];
      const queries = turns.slice(0, -1).map(({ toolCalls }) => toolCalls[0].arguments.query);
      expect(queries.map((query, turn) => namesIn(read[turn]).includes(query))).toEqual(queries.map(() => true));
    }
  });

  test('idling passes none', async () => {
    const idle = await Promise.all(solved.map(({ task }) => play(task, [])));
    expect(idle.filter(({ success }) => success)).toEqual([]);
  });

  test('the first passage never holds the answer to a two-hop question', async () => {
    for (const { task, turns, metrics } of ofKind('two_hop')) {
      expect(metrics).toMatchObject({ searches: 2, retrieved: 1, 'success/two_hop': 1 });
      expect((await play(task, [turns[0]])).metrics).toMatchObject({ retrieved: 0, 'success/two_hop': 0 });
    }
  });

  test.each(['It is _.', 'It is _, according to the entry.'])(
    '"%s" holds the answer and earns nothing',
    async (text) => {
      const [{ task }] = ofKind('one_hop');
      const { reward, metrics } = await play(task, [say(text.replace('_', task.data.answers[0]))]);
      expect([reward, metrics.containment]).toEqual([0, 1]);
    },
  );

  test.each(['It is not known.', 'It is not in the encyclopedia.'])('"%s" earns nothing', async (text) => {
    expect((await play(ofKind('unanswerable')[0].task, [say(text)])).reward).toBe(0);
  });

  test("refuses another environment's task", async () => {
    const task = { id: 'mill', data: { question: 'where is the mill', answers: [], scope: null } };
    await expect(environment.open(task)).rejects.toThrow('Task mill is not a question of this encyclopedia.');
  });
});

describe('the corpus', () => {
  let conversations = [];
  beforeAll(async () => {
    const corpus = encyclopediaCorpus();
    conversations = await Promise.all(Array.from({ length: 1500 }, (_, key) => corpus(key)));
  }, 60_000);

  test('the key alone decides a conversation', async () => {
    const corpus = encyclopediaCorpus();
    for (const key of [900, 3, 900]) expect(await corpus(key)).toEqual(conversations[key]);
  });

  test('opens as the environment does, and ends on an answer', async () => {
    const { opening } = await play(train[0], []);
    for (const { messages, tools } of conversations) {
      expect([messages[0], tools]).toEqual([opening.messages[0], opening.tools]);
      expect(messages.map(({ role }) => role).join(' ')).toMatch(/^system user (assistant tool ){1,2}assistant$/);
    }
  });

  test('holds no held-out question', () => {
    const text = conversations.map(({ messages }) => messages[1].content).join('\n');
    const occurs = ({ data }) => text.includes(data.question);
    expect([...dev, ...held].filter(occurs)).toEqual([]);
    expect(train.some(occurs)).toBe(true);
  });

  test('has at most 350 words', () => {
    const words = conversations.flatMap(({ messages }) =>
      messages.flatMap(({ content }) => content.match(/\w+/g) ?? []),
    );
    expect(new Set([...words, ...ALL_NAMES]).size).toBeLessThanOrEqual(350);
  });

  test('most answers are sentences, and over a quarter would earn the reward', () => {
    const finalOf = ({ messages }) => messages.at(-1).content;
    const rewarded = (conversation) => {
      const { messages } = conversation;
      const entryOf = (name) => messages.find(({ content }) => content.startsWith(`${name}: `))?.content.split('\n')[0];
      return finalOf(conversation) === (readAnswer(messages[1].content, entryOf) ?? 'no answer');
    };
    const twoHop = conversations.filter(({ messages }) =>
      /.the \w+ of/.test(messages[1].content.replace(/^Who is the/, '')),
    );
    const notFound = conversations.filter(({ messages }) => messages[3].content.startsWith('No results.'));
    expect(share(conversations, (conversation) => finalOf(conversation).startsWith('It is'))).toBeCloseTo(0.6, 1);
    expect(share(conversations, rewarded)).toBeGreaterThan(0.25);
    expect(share(twoHop, rewarded)).toBeGreaterThan(0.25);
    expect(share(notFound, rewarded)).toBeGreaterThan(0.2);
  });
});
