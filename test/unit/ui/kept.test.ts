/** What the page keeps over a reload, and what its tabs share. */
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';

/** Its items are its own keys, as in a browser. */
class FakeStorage {
  getItem(key) {
    return Object.hasOwn(this, key) ? this[key] : null;
  }
  setItem(key, text) {
    this[key] = text;
  }
  removeItem(key) {
    delete this[key];
  }
}

/** Each call of the result loads the page afresh in that tab. */
function newTab() {
  const session = new FakeStorage();
  return async () => {
    vi.stubGlobal('sessionStorage', session);
    vi.resetModules();
    return {
      ...(await import('../../../src/ui/state/kept')),
      ...(await import('../../../src/ui/state/bookmarks')),
      ...(await import('../../../src/ui/state/own-source')),
      ...(await import('../../../src/ui/lessons/lesson-runs')),
    };
  };
}

beforeEach(() => void vi.stubGlobal('localStorage', new FakeStorage()));
afterEach(() => void vi.unstubAllGlobals());

test('a value lasts as long as its scope', async () => {
  const scopes = ['page', 'tab', 'browser'];
  const values = ({ kept }) => scopes.map((scope) => kept('a', 'initial', scope).get());
  const load = newTab();
  const page = await load();
  for (const scope of scopes) page.kept('a', 'initial', scope).set([scope]);
  expect(values(page)).toEqual([['page'], ['tab'], ['browser']]);
  expect(values(await load())).toEqual(['initial', ['tab'], ['browser']]);
  expect(values(await newTab()())).toEqual(['initial', 'initial', ['browser']]);
});

test('a value that the browser refuses lasts until a reload, and a damaged one is the initial one', async () => {
  const { kept } = await newTab()();
  localStorage.setItem('rehearse/v1/a', '{"cut');
  expect(kept('a', 0, 'browser').get()).toBe(0);
  vi.stubGlobal('localStorage', undefined);
  expect(kept('a', 0, 'browser').set(1)).toBe(false);
  expect(kept('a', 0, 'browser').get()).toBe(1);
});

test('values are forgotten by the start of their names', async () => {
  const load = newTab();
  const before = await load();
  for (const name of ['run/1/a', 'run/12/a']) before.kept(name, 0).set(1);
  (await load()).forget('run/1/');
  const { kept } = await load();
  expect([kept('run/1/a', 0).get(), kept('run/12/a', 0).get()]).toEqual([0, 1]);
});

test('what version 1 stored is read', async () => {
  Object.assign(localStorage, {
    'rehearse/v1/shown': 'a',
    'rehearse/v1/training/a': '',
    'rehearse/v1/environment': '"code"',
  });
  const page = await newTab()();
  expect([page.lastShown(), page.trainingMark('a'), page.ownSource()]).toEqual(['a', 'training', '"code"']);
});

describe('the run on show', () => {
  test('is not taken from another tab by a reload of the first screen', async () => {
    const load = newTab();
    expect((await load()).lastShown()).toBe('');
    (await newTab()()).rememberShown('theirs');
    expect((await load()).lastShown()).toBe('');
    expect((await newTab()()).lastShown()).toBe('theirs');
  });

  test('is, in a new tab, the one that was training, whatever a second tab showed since', async () => {
    (await newTab()()).markTraining('a', 'training');
    (await newTab()()).rememberShown('');
    expect((await newTab()()).lastShown()).toBe('a');
  });
});

describe('an environment’s code', () => {
  test('outlasts a run’s code, an example and edits to that example', async () => {
    const load = newTab();
    const { keepSource } = await load();
    for (const [text, how] of [
      ['m', 'edit'],
      ['mine', 'edit'],
      ['a run’s', 'replace'],
      ['example', 'replace'],
      ['example!', 'edit'],
    ])
      keepSource(text, how, ['example']);
    const page = await load();
    expect([page.ownSource(), page.earlierSources.get()]).toEqual(['example!', ['a run’s', 'mine']]);
    page.keepSource('mine', 'replace', ['example']);
    expect(page.earlierSources.get()).toEqual(['example!', 'a run’s']);
  });

  test('is not lost when another tab writes its own', async () => {
    const [first, second] = [newTab(), newTab()];
    (await first()).keepSource('old', 'edit', []);
    expect((await second()).ownSource()).toBe('old');
    (await first()).keepSource('an hour’s work', 'edit', []);
    (await second()).keepSource('old!', 'edit', []);
    expect((await first()).ownSource()).toBe('an hour’s work');
    expect((await newTab()()).earlierSources.get()).toEqual(['an hour’s work']);
  });
});

test('a lesson knows its runs under any name, and others by the name that it gave them', async () => {
  const lesson = { id: 'l', title: 'Why', arms: [{ name: 'With' }, { name: 'Without' }] };
  const run = (id, name, seed = 1) => ({ id, name, header: { config: { seed } } });
  const load = newTab();
  (await load()).remember(lesson, { id: 'a', arm: 0 });
  const saved = [
    run('a', 'Renamed'),
    run('b', 'Why: Without, seed 1'),
    run('c', 'Why: With, seed 2', 2),
    run('d', 'x'),
  ];
  const { idsByArm } = await load();
  expect([1, 2].map((seed) => idsByArm(lesson, saved, seed))).toEqual([
    ['a', 'b'],
    ['c', undefined],
  ]);
});

test('a new version of a lesson takes no run of the old one for its own, by id or by name', async () => {
  const old = { id: 'l', title: 'Why', arms: [{ name: 'With' }, { name: 'Without' }] };
  const changed = { ...old, version: 2 };
  const run = (id, name) => ({ id, name, header: { config: { seed: 1 } } });
  const { remember, idsByArm, hasEarlierRuns, armName } = await newTab()();
  remember(old, { id: 'a', arm: 0 });
  const [renamed, named, own] = [
    run('a', 'Renamed'),
    run('b', 'Why: Without, seed 1'),
    run('c', armName(changed, 1, 1)),
  ];
  expect(idsByArm(changed, [renamed, named, own], 1)).toEqual([undefined, 'c']);
  expect([renamed, named, own].map((each) => hasEarlierRuns(changed, [each]))).toEqual([true, true, false]);
  expect(hasEarlierRuns(old, [renamed, named])).toBe(false);
});
