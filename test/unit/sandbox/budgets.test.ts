import { expect, test } from 'vitest';
import { RUNAWAYS } from './runaways';
import { open, play } from './world';

/** Less than the default, to keep the tests short. */
const budgets = { instructions: 5_000_000, memory: 2 * 2 ** 20 };

test.each(RUNAWAYS.map(([budget, code]) => [budget, code.slice(0, 80), code]))(
  'the %s budget ends %j',
  async (budget, _title, code) => {
    const [shell, other] = await Promise.all([open({ budgets }), open()]);
    await shell.run('const kept = [1]');
    await other.run('const kept = [2]');
    expect((await shell.run(code)).error).toMatch(`BudgetError: ${budget} budget exceeded`);
    expect(await other.run('apis.files.echo(kept)')).toEqual({ output: '[2]' });
    expect(await shell.run('apis.files.echo(kept)')).toEqual({ output: '[1]' });
  },
);

test('the defaults end an endless loop and a flood of empty lines, each by its own name', async () => {
  const [loop, flood] = await play(['for (;;) {}', 'for (;;) print()']);
  expect(loop.error).toMatch('instruction budget');
  expect(flood.error).toMatch('output budget');
});

test('the defaults allow a long task', async () => {
  const shell = await open();
  const turn = await shell.run(`
    const files = apis.files.list().sort((a, b) => a.path.localeCompare(b.path));
    for (const file of files) apis.files.echo({ from: file.path, to: file.created + '_' + file.path });
    for (let i = 0; i < 20; i++) apis.files.list();
    const depth = (n) => (n ? 1 + depth(n - 1) : 0);
    depth(500);
    files`);
  expect(turn.error).toBeUndefined();
  expect(JSON.parse(turn.output)).toHaveLength(300);
  expect(shell.calls).toHaveLength(321);
});

test('a turn that is cut short keeps its output and its calls, and loses its changes and its jobs', async () => {
  const shell = await open({ budgets });
  await shell.run('let a = 1; apis.mail.send(1)');
  const turn = await shell.run(
    'a = 2; print(a); apis.mail.send(2); Promise.resolve(3).then(apis.mail.send); for (;;);',
  );
  expect(turn).toEqual({ output: '2', error: expect.stringMatching('instruction budget') });
  expect(await shell.run('a')).toEqual({ output: '1' });
  expect(shell.calls.map(([, , args]) => args)).toEqual([1, 2]);
});

test('output is cut at its budget, between characters, and the variables stay', async () => {
  const error = expect.stringMatching('output budget');
  const turns = await play(['print(12); 34', 'const a = "1234😀"; a', 'try { print(a) } catch {}', 'a.length'], {
    budgets: { output: 5 },
  });
  expect(turns).toEqual([{ output: '12\n34' }, { output: '1234', error }, { output: '1234', error }, { output: '6' }]);
});

test('calls are counted a turn, refused ones too, and none passes the budget', async () => {
  const shell = await open({ budgets: { calls: 2 } });
  const calls = (count: number) => shell.run(`for (let i = 0; i < ${count}; i++) try { apis.a.b() } catch {}`);
  expect(await calls(2)).toEqual({ output: '' });
  expect((await calls(3)).error).toMatch('API call budget');
  expect((await calls(9)).error).toMatch('API call budget');
  expect(shell.calls).toHaveLength(6);
});

test('memory that earlier turns keep counts until it is let go', async () => {
  const grab = 'all.push(new Uint8Array(1.2e6))';
  const turns = await play(['const all = []', grab, grab, 'all.length = 0', grab], { budgets });
  expect(turns.map((turn) => turn.error ?? turn.output)).toEqual([
    '',
    '1',
    'BudgetError: memory budget exceeded',
    '0',
    '1',
  ]);
});

test.each([
  ['buffers', 2000, 'new Uint8Array(2e5)'],
  ['arrays that grow', 30, 'Array(10000).fill(0)'],
])('%s that only a cycle holds are collected, within a turn and across turns', async (_name, count, load) => {
  const shell = await open({ budgets: { memory: budgets.memory, instructions: 1e8 } });
  // The heap has once been nearly full, so it cannot grow.
  await shell.run(`new Uint8Array(1.7e6).length; function litter() { const a = { load: ${load} }; a.self = a }`);
  expect(await shell.run(`for (let i = 0; i < ${count}; i++) litter()`)).toEqual({ output: '' });
  for (let turn = 0; turn < 30; turn++) expect(await shell.run('litter()')).toEqual({ output: '' });
});

test('the default instructions fill most of the default heap with live objects, collections included', async () => {
  const fill = 'const all = []; for (let i = 0; i < 70000; i++) all.push({ i }); all.length';
  expect(await play([fill])).toEqual([{ output: '70000' }]);
});

test('each budget runs out at the very same point, whatever other shells do in between', async () => {
  const turns = [
    'const some = apis.files.list(); Math.random()',
    'for (let i = 0; ; i++) if (i % 100 === 0) print(i)',
    'for (const all = []; ; ) print(all.push(new Uint8Array(3000)))',
    'function f(n) { print(n); f(n + 1) } f(0)',
    '[some.length, Math.random()]',
  ];
  const alone = await play(turns, { budgets });
  expect(alone.map((turn) => turn.error?.split(' ')[1])).toEqual([
    undefined,
    'instruction',
    'memory',
    'stack',
    undefined,
  ]);
  const [shell, hog] = await Promise.all([open({ budgets }), open()]);
  await hog.run('const all = [new Uint8Array(6e6).fill(255)]');
  for (const [index, turn] of turns.entries()) {
    await hog.run('Math.random(); all.push(new Uint8Array(7e5).fill(255))');
    expect(await shell.run(turn)).toEqual(alone[index]);
  }
});

test.each([{ memory: 2 ** 30 }, { instructions: Number.POSITIVE_INFINITY }, { calls: -1 }])(
  '%o is refused',
  async (given) => {
    await expect(open({ budgets: given })).rejects.toThrow(`budgets.${Object.keys(given)[0]} must be a whole number`);
  },
);
