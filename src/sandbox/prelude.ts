/**
 * The code that runs inside QuickJS before any model's. It sets up the globals, and its value is `follow`.
 *
 * Its arguments are the methods of `Host`. They take and give JSON texts, and a reply that starts with `!` is a
 * refusal. The model's code can change any prototype, which may spoil its own output, but it cannot send a text that
 * is not JSON: `stringify` is taken before it runs.
 */
export const PRELUDE = `(hostApps, hostApis, hostCall, hostPrint, hostRandom, hostFinish) => {
  'use strict';
  const { parse, stringify } = JSON;
  const { Error, Map, Promise, Proxy, RegExp, Set, String, TypeError } = globalThis;

  function valueIn(reply) {
    if (reply === undefined) return undefined;
    if (reply[0] === '!') throw new Error(parse(reply.slice(1)));
    return parse(reply);
  }

  function jsonable(_key, value) {
    if (typeof value === 'bigint') return String(value);
    if (typeof value !== 'object') return value;
    if (value instanceof Map || value instanceof Set) return [...value];
    if (value instanceof Error || value instanceof RegExp || value instanceof Promise) return String(value);
    return value;
  }

  function show(value) {
    if (typeof value === 'string') return value;
    if (typeof value === 'function') return '[function]';
    const plain = jsonable('', value);
    return typeof plain === 'object' ? String(stringify(plain, jsonable)) : String(plain);
  }

  function print(...values) {
    let line = '';
    for (let i = 0; i < values.length; i++) line += (i > 0 ? ' ' : '') + show(values[i]);
    valueIn(hostPrint(stringify(line)));
  }

  // Has a member of any name, except those that the language looks up by itself to await, print or convert a value.
  function directory(names, member) {
    const members = { __proto__: null };
    const get = (target, name) => {
      if (name === 'toJSON') return names;
      if (typeof name === 'symbol' || name === 'then' || name in target) return target[name];
      return (members[name] ??= member(name));
    };
    return new Proxy({}, {
      get,
      has: (_, name) => names().includes(name),
      ownKeys: names,
      getOwnPropertyDescriptor: (target, name) =>
        names().includes(name) ? { value: get(target, name), enumerable: true, configurable: true } : undefined,
      set() {
        throw new TypeError('apis cannot be changed');
      },
    });
  }

  const apis = directory(
    () => valueIn(hostApps()),
    (app) => directory(
      () => valueIn(hostApis(stringify(app))),
      (api) => (args) => valueIn(hostCall(stringify(app), stringify(api), stringify(args))),
    ),
  );

  // Top-level declarations become assignments, so "const apis = ..." would otherwise end all use of the APIs.
  for (const [name, value] of Object.entries({ apis, print })) {
    Object.defineProperty(globalThis, name, {
      get: () => value,
      set() {
        throw new TypeError(name + ' is built in: choose another name');
      },
    });
  }
  globalThis.console = { log: print, info: print, warn: print, error: print, debug: print };
  Math.random = () => valueIn(hostRandom());

  function describe(error) {
    try {
      return error instanceof Error ? String(error) : 'Uncaught ' + show(error);
    } catch {
      return 'Uncaught value that cannot be printed';
    }
  }

  let turns = 0;

  // The result is the script's promise, what was thrown before it could start, or a promise that it left rejected.
  return async function follow(result, started, echo) {
    const turn = ++turns;
    let failure, stack;
    try {
      if (!started) throw result;
      const completion = await result;
      const value = echo ? await completion.value : undefined;
      if (value !== undefined && turn === turns) print(value);
    } catch (error) {
      failure = describe(error);
      // Only a script that did not start has an error that is sure to be QuickJS's own.
      if (!started) stack = error?.stack;
    }
    // A later turn may settle what this one waited for, and has an ending of its own.
    if (turn === turns) hostFinish(stringify(failure), stringify(stack));
  };
}`;
