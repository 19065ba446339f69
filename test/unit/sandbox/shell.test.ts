import { afterEach, describe, expect, test, vi } from 'vitest';
import { NOW, open, play } from './world';

afterEach(() => vi.unstubAllEnvs());

describe('output', () => {
  test.each([
    ['print("a", 1, [1, "b"], { c: null }); console.warn(undefined, NaN)', 'a 1 [1,"b"] {"c":null}\nundefined NaN'],
    ['print(new Set([1]), new Map([[1, 2n]]), new TypeError("no"), () => 1)', '[1] [[1,"2"]] TypeError: no [function]'],
    ['print(1); 1 + 1; // two', '1\n2'],
    ['"text"', 'text'],
    ['null', 'null'],
    ['undefined', ''],
    ['', ''],
    ['1; const a = 2', ''],
    ['for (const a of [1]) a', ''],
    ['if (true) 1', ''],
    ['await Promise.resolve(3)', '3'],
    ['async function main() { await 0; print(1); return 2 }\nmain()', '1\n2'],
    ['Two steps.\n```js\nconst a = 1\n```\nand\n```js\nconst a = 2\na\n```', '2'],
    ['"é😀" + "\\0\\ud800!"', 'é😀\0\ud800!'],
    ['"\ud800é".length', '2'],
  ])('%j', async (code, output) => {
    expect(await play([code])).toStrictEqual([{ output }]);
  });
});

describe('errors', () => {
  test.each([
    ['null.a', "TypeError: cannot read property 'a' of null"],
    ['apis.files.rename({})', 'Error: files has no rename'],
    ['(async () => apis.disk.list())().then(() => apis.disk.wipe())', 'Error: disk has no wipe'],
    ['throw { code: 1 }', 'Uncaught {"code":1}'],
    ['throw new Error("two\\n  lines")', 'Error: two lines'],
    ['throw new Error("a".repeat(5000))', `Error: ${'a'.repeat(993)}…`],
    ['throw { toJSON() { throw 1 } }', 'Uncaught value that cannot be printed'],
    ['await new Promise(() => {})', 'Error: the code waits for a promise that never settles'],
    ['[1, 2].forEach(async (n) => apis.disk["wipe" + n]())', 'Error: disk has no wipe1'],
    ['async function main() { await 0; throw "late" } main(); void 0', 'Uncaught late'],
    ['Promise.reject("lost"); throw "own"', 'Uncaught own'],
    ['await new Promise(async () => { throw "why" })', 'Uncaught why'],
    ['Promise.reject("first"); for (let i = 0; i < 9; i++) Promise.reject(i).catch(() => {})', 'Uncaught first'],
    ['const apis = 1', 'TypeError: apis is built in: choose another name'],
  ])('%s keeps what was printed before', async (code, error) => {
    expect(await play([`print(1);\n${code}`])).toEqual([{ output: '1', error }]);
  });

  test.each(['print(1); a(', 'print(1); /(/', 'print(1); { let a; let a }', 'import a from "a"'])(
    '%s does not start',
    async (code) => {
      expect(await play([code])).toEqual([{ output: '', error: expect.stringMatching(/^SyntaxError: .+$/) }]);
    },
  );

  test.each([
    'const p = Promise.reject(1); await 0; await 0; try { await p } catch {}',
    'await Promise.all([Promise.reject(1), Promise.reject(2)]).catch(() => {})',
    'await Promise.allSettled([1, 2].map(async () => null.a))',
    'await Promise.any([Promise.reject(1), 2])',
    'await (async () => Promise.reject(1))().finally(() => {}).catch(() => {})',
    'try { for await (const a of (async function* () { yield Promise.reject(1) })()); } catch {}',
    'try { for await (const a of [Promise.reject(1)]); } catch {}',
  ])('%s handles its rejections', async (code) => {
    expect(await play([`${code}; 1`])).toEqual([{ output: '1' }]);
  });

  test('a rejection is reported in its own turn alone, and is then let go', async () => {
    const lose = 'void Promise.reject(Object.assign(new Error("lost"), { load: new Uint8Array(3e6) }))';
    const turns = await play([lose, lose, lose, '1', `${lose}; (function f() { f() })()`, '1']);
    expect(turns.map(({ error }) => error)).toEqual([
      ...Array(3).fill('Error: lost'),
      undefined,
      expect.stringMatching('stack budget'),
      undefined,
    ]);
  });

  test('a turn that resumes later does not end the later one', async () => {
    const turns = await play([
      'await new Promise((_, no) => { stop = no })',
      'await 0; Promise.resolve().then(stop); 1',
    ]);
    expect(turns[1]).toEqual({ output: '1' });
  });
});

describe('variables', () => {
  test('last, also after an error', async () => {
    const turns = await play([
      'const { a, b: [c] } = await { a: 1, b: [2] }; let d = (0, 3); function e() { return d } class F { g = 5 } null.a',
      'd++; [a, c, e(), new F().g]',
    ]);
    expect(turns[1]).toEqual({ output: '[1,2,4,5]' });
  });

  test('may be declared again, as any kind', async () => {
    const turns = await play([
      'const a = 1; let b = 2; class C {} function d() {} const read = () => a',
      'const a = 3; let b; function C() { return 4 } class d { static e = 5 } [read(), b, C(), d.e]',
    ]);
    expect(turns[1]).toEqual({ output: '[3,null,4,5]' });
  });

  test('in blocks keep their scope', async () => {
    const [turn] = await play(['const f = []; for (let i = 0; i < 2; i++) f.push(() => i); [f[0](), typeof i]']);
    expect(turn).toEqual({ output: '[0,"undefined"]' });
  });
});

describe('apis', () => {
  test('pass JSON both ways', async () => {
    const shell = await open();
    const turn = await shell.run(
      'print(apis.mail.send(), apis.files.echo("!")); await apis.files.echo({ on: new Date(0), f() {}, s: "é\\0" })',
    );
    const args = { on: '1970-01-01T00:00:00.000Z', s: 'é\0' };
    expect(turn).toEqual({ output: `undefined !\n${JSON.stringify(args)}` });
    expect(shell.calls).toEqual([
      ['mail', 'send', undefined],
      ['files', 'echo', '!'],
      ['files', 'echo', args],
    ]);
  });

  test('can be listed, printed and awaited with no call', async () => {
    const shell = await open();
    const turn = await shell.run(`
      print(Object.keys(apis), Object.keys(apis.files), Object.keys(apis.disk), 'list' in apis.files, 'a' in apis.files);
      print(await apis, String(apis.files), apis.files[Symbol.iterator]);
      apis.mail`);
    expect(turn.output.split('\n')).toEqual([
      '["files","mail"] ["list","echo"] [] true false',
      '["files","mail"] [object Object] undefined',
      '["send"]',
    ]);
    expect(shell.calls).toEqual([]);
  });

  test("a model's mistake can be caught", async () => {
    const [turn] = await play(['try { apis.files.rename() } catch (e) { print(e instanceof Error, e.message) }']);
    expect(turn).toEqual({ output: 'true files has no rename' });
  });

  test("the environment's fault cannot", async () => {
    const fault = new RangeError('a bug');
    const call = vi.fn(() => {
      throw fault;
    });
    const shell = await open({ call });
    await shell.run('const a = 1');
    await expect(shell.run('try { apis.a.b() } catch {} finally { apis.a.c() }')).rejects.toBe(fault);
    expect(call).toHaveBeenCalledTimes(1);
    expect(await shell.run('a')).toEqual({ output: '1' });
  });

  test('changed built-ins cause no fault', async () => {
    const turns = await play([
      'JSON.stringify = JSON.parse = () => "{"; const Map = 1, Error = 2; apis.files.echo({ a: 1 })',
      'Object.prototype.toJSON = String.prototype.toJSON = () => 7; apis.files.echo({ a: 1 })',
      'Object.prototype.toJSON = () => undefined; print({}); throw {}',
    ]);
    expect(turns).toEqual([
      { output: '{"a":1}' },
      { output: '7' },
      { output: 'undefined', error: 'Uncaught undefined' },
    ]);
  });
});

describe('the outside', () => {
  test("the clock stands still, in UTC whatever the machine's zone", async () => {
    vi.stubEnv('TZ', 'Asia/Tokyo');
    expect(new Date(NOW).getDate()).toBe(18);
    const [turn] = await play(['print(Date.now(), Date(), new Date().getDate(), +new Date(1970, 0, 1))']);
    expect(turn.output).toBe(`${NOW} Fri May 17 2024 23:30:00 GMT+0000 17 0`);
  });

  test('the seed decides Math.random', async () => {
    const turns = ['Math.random()', 'Math.random()'];
    const first = await play(turns, { seed: 1 });
    expect(first[0].output).toMatch(/^0\.\d+$/);
    expect(first[0]).not.toEqual(first[1]);
    expect(await play(turns, { seed: 1 })).toEqual(first);
    expect(await play(turns, { seed: 2 })).not.toEqual(first);
  });

  test('is out of reach', async () => {
    const names = ['fetch', 'process', 'require', 'setTimeout', 'performance', 'indexedDB', 'WebAssembly', 'std', 'os'];
    const turns = await play([
      `${JSON.stringify(names)}.filter((name) => name in print.constructor('return this')())`,
      'await import("os")',
    ]);
    expect(turns).toEqual([{ output: '[]' }, { output: '', error: expect.stringContaining('could not load module') }]);
  });

  test('shells share nothing', async () => {
    const [one, two] = await Promise.all([open(), open({ now: 5 })]);
    await one.run('const a = 1; Array.prototype.b = 2; Symbol.for("c")');
    expect(await two.run('[typeof a, typeof [].b, Date.now()]')).toEqual({ output: '["undefined","undefined",5]' });
    two.close();
    await expect(two.run('1')).rejects.toThrow('closed');
    expect(await one.run('[a, [].b, Date.now()]')).toEqual({ output: `[1,2,${NOW}]` });
  });

  test("one shell may be run from another's call", async () => {
    const inner = await open();
    let innerTurn: unknown;
    const call = () => {
      innerTurn = inner.run('const a = 2; a');
      return 0;
    };
    expect(await play(['const a = 1; apis.a.b(); a'], { call })).toEqual([{ output: '1' }]);
    expect(await innerTurn).toEqual({ output: '2' });
  });
});
