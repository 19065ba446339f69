import { describe, expect, test } from 'vitest';
import { NO_DATA } from '../../../src/core/dataset';
import { ASKED } from '../../../src/core/environment';
import { derive, shuffled } from '../../../src/core/seed';
import { buildEnvironment, buildForStrangers } from '../../../src/envs';
import { householdCorpus } from '../../../src/envs/household/corpus';
import { momentsOf } from '../../../src/envs/household/replay';
import { movesOf } from '../../../src/envs/household/searcher';
import { type Errand, HOME, houseFor, possibleRooms } from '../../../src/envs/household/tasks';
import { mean } from '../../../src/rl/statistics';
import { PRESETS } from '../../../src/settings/presets';
import { resolveConfig } from '../../../src/settings/resolve';

const config = resolveConfig([PRESETS.household]);
const environment = buildEnvironment(config, NO_DATA);
const [train, dev, held] = await Promise.all(
  (['train', 'dev', 'test'] as const).map((split) => environment.tasks(split)),
);

const things = [
  { thing: 'mug', room: 'study', flaw: 'dirty' },
  { thing: 'key', room: 'porch' },
];
const ERRAND = { id: 'errand', data: { request: 'bring mug key', level: 1, things } };
const MUG = ['seek mug study', 'take mug', 'go laundry', 'wash mug', 'go hall', 'put mug'];
const KEY = ['seek key porch', 'take key', 'go hall', 'put key'];

/** Under the preset's limit on turns. */
async function play(task, moves) {
  const episode = await environment.open(task);
  const { messages } = await episode.start();
  let done = false;
  for (const content of moves.slice(0, config.rollout.maxTurns)) {
    const action = { role: 'assistant' as const, content };
    const result = await episode.step(action);
    messages.push(action, ...result.reply);
    done = result.done;
  }
  return { messages, done, ...(await episode.finish()) };
}

async function successOf(roomsFor) {
  const played = dev.map((task, index) =>
    play(
      task,
      movesOf(houseFor(task.data as Errand), (thing) => roomsFor(thing, index)),
    ),
  );
  return mean((await Promise.all(played)).map(({ reward }) => reward));
}

describe('the rules', () => {
  test('an errand is paid once all of it is done', async () => {
    const whole = await play(ERRAND, ['seek mug kitchen', ...MUG, ...KEY]);
    expect(whole.messages.filter(({ role }) => role === 'user').map(({ content }) => content)).toEqual([
      ...['bring mug key', 'no mug', 'see dirty mug', 'have dirty mug', 'laundry with mug', 'have mug'],
      ...['hall with mug', 'bring key', 'see key', 'have key', 'hall with key', 'done'],
    ]);
    expect(whole).toMatchObject({ done: true, reward: 1, success: true, metrics: { 'success/level_1': 1 } });
    expect(await play(ERRAND, MUG)).toMatchObject({ done: false, reward: 0, success: false, progress: 0.5 });
  });

  test.each([
    [['go study', 'take mug'], 'you see no mug'],
    [['seek mug study', 'go attic', 'take mug'], 'you see no mug'],
    [['seek mug study', 'take mug', 'seek key porch', 'take key'], 'your hands are full'],
    [['seek mug study', 'take mug', 'seek mug study'], 'you have the mug'],
    [['seek mug study', 'take mug', 'wash mug'], 'wash it in the laundry'],
    [['seek mug study', 'take mug', 'go workshop', 'mend mug'], 'the mug is not broken'],
    [['seek mug study', 'take mug', 'go hall', 'put mug'], 'the mug is dirty'],
    [['go laundry', 'wash mug'], 'you have no mug'],
    [['seek key porch', 'take key', 'put key'], 'put it in the hall'],
    [['put key'], 'you have no key'],
    [[...KEY, 'seek key porch'], 'that is not wanted'],
    [['seek mug moon'], 'no such room'],
    [['seek mug attic study'], 'no such move'],
    [['constructor mug'], 'no such move'],
    [[''], 'no such move'],
  ])('%j is refused', async (moves, reason) => {
    const { messages } = await play(ERRAND, moves);
    expect(messages.filter(({ isError }) => isError)).toEqual([messages.at(-1)]);
    expect(messages.at(-1).content).toBe(`Error: ${reason}`);
  });

  test('the metrics count first searches of the usual room, and repeats, however they are typed', async () => {
    const { metrics } = await play(ERRAND, [
      'seek mug attic',
      ' Seek  MUG attic\n',
      `seek mug ${HOME.mug[0]}`,
      `seek key ${HOME.key[0]}`,
    ]);
    expect(metrics).toMatchObject({ 'behaviour/usual_room_first': 0.5, 'behaviour/repeated_searches': 1 });
  });

  test('a user’s request decides what is wanted', async () => {
    const asking = (request) => ({ id: ASKED, data: { ...ERRAND.data, request } });
    const moves = [`seek hat ${HOME.hat[0]}`, 'take hat', 'go hall', 'put hat'];
    expect(await play(asking('Bring my Hat, please.'), moves)).toMatchObject({ done: true, success: true });
    const unknown = await play(asking('bring tea'), ['seek mug study']);
    expect(unknown).toMatchObject({ done: true, success: false });
    expect(unknown.messages.at(-1).content).toContain('mug, key, book');
  });

  test('a stranger is told the moves, and each thing’s possible rooms in alphabetical order', async () => {
    const [system] = (await (await buildForStrangers(config, NO_DATA).open(ERRAND)).start()).messages;
    expect(system).toMatchObject({ role: 'system', content: expect.stringContaining('seek THING ROOM') });
    expect(system.content).toContain(
      'The mug is in one of these: cellar, closet, garage, library, nursery, pantry, shed, study.',
    );
  });
});

describe('the tasks', () => {
  test('no errand is in two splits, and each split has three levels', () => {
    const splits = [train, dev, held].map((tasks) => new Set(tasks.map(({ data }) => JSON.stringify(data))));
    expect(new Set(splits.flatMap((split) => [...split])).size).toBe(splits[0].size + splits[1].size + splits[2].size);
    for (const tasks of [train, dev, held])
      expect(new Set(tasks.map(({ data }) => (data as Errand).level)).size).toBe(3);
  });

  test('every solution passes, and takes at least ten turns', async () => {
    for (const task of dev) {
      const moves = (await environment.solve(task)).map(({ content }) => content);
      expect(moves.length).toBeGreaterThanOrEqual(10);
      expect((await play(task, moves)).success).toBe(true);
    }
  });

  test('success depends on knowing each thing’s rooms, and their order', async () => {
    const atRandom = (thing, index) => shuffled(possibleRooms(thing), derive(index, thing));
    expect(await successOf(atRandom)).toBeLessThan(0.3);
    expect(await successOf((thing) => possibleRooms(thing).toSorted())).toBeLessThan(0.35);
    expect(await successOf((thing) => HOME[thing].toReversed())).toBeLessThan(0.75);
    expect(await successOf((thing) => HOME[thing])).toBeGreaterThan(0.9);
  });
});

test('the corpus has only legal moves, and gives away nothing of the habits', async () => {
  const corpus = householdCorpus();
  const [firsts, finds] = [[], []];
  for (let key = 0; key < 1000; key++) {
    const texts = (await corpus(key)).messages.map(({ content }) => content);
    const replies = texts.filter((_, index) => index % 2 === 0);
    expect(replies.filter((text) => !/^(bring|no|see|have|\w+ with)( \w+){1,3}$/.test(text))).toEqual([]);
    const isUsual = (move) => Number(HOME[move.split(' ')[1]][0] === move.split(' ')[2]);
    firsts.push(isUsual(texts[1]));
    finds.push(isUsual(texts[texts.findIndex((text) => text.startsWith('see ')) - 1]));
  }
  expect(mean(firsts)).toBeCloseTo(1 / 8, 1);
  expect(mean(finds)).toBeCloseTo(1 / 8, 1);
});

test('a replay shows what the agent knew at each turn', async () => {
  const moments = momentsOf((await play(ERRAND, ['seek mug attic', 'seek mug moon', ...MUG])).messages);
  expect(moments.map(({ agent, held }) => [agent, held ?? ''].join(' ').trim())).toEqual([
    ...['hall', 'attic', 'attic', 'study', 'study dirty mug', 'laundry dirty mug', 'laundry mug', 'hall mug', 'hall'],
  ]);
  const missed = { room: 'attic', text: 'no mug', kind: 'missed' };
  expect(moments[3].marks).toEqual([missed, { room: 'study', text: 'dirty mug', kind: 'seen' }]);
  expect(moments[8].marks).toEqual([missed, { room: 'hall', text: 'mug', kind: 'delivered' }]);
});
