/**
 * The code that runs inside QuickJS before any model's. It sets up the globals, and its value is `follow`.
 *
 * `host(name, ...texts)` reaches a method of `Host`, each text being JSON. The model's code can change any prototype,
 * which may spoil its own output, but cannot make a text that is not JSON: `stringify` is taken before it runs.
 */
export const PRELUDE = `(host) => {
  'use strict';
  const { parse, stringify } = JSON;
  const { Error, Proxy, String, TypeError } = globalThis;

  function ask(name, first, second, third) {
    const reply = parse(host(stringify(name), stringify(first), stringify(second), stringify(third)));
    if (reply.length === 2) throw new Error(reply[1]);
    return reply[0];
  }

  function jsonable(_key, value) {
    if (typeof value === 'bigint') return String(value);
    if (typeof value !== 'object') return value;
    if (value instanceof Map || value instanceof Set) return [...value];
    if (value instanceof Error || value instanceof RegExp || value instanceof Promise) return String(value);
    return value;
  }

  function show(value) {
    if (typeof value === 'function') return '[function]';
    const plain = jsonable('', value);
    return typeof plain === 'object' ? String(stringify(plain, jsonable)) : String(plain);
  }

  function print(...values) {
    let line = '';
    for (let i = 0; i < values.length; i++) line += (i > 0 ? ' ' : '') + show(values[i]);
    ask('print', line);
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
    () => ask('apps'),
    (app) => directory(() => ask('apis', app), (api) => (args) => ask('call', app, api, args)),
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
  Math.random = () => ask('random');

  function describe(error) {
    try {
      return error instanceof Error ? String(error) : 'Uncaught ' + show(error);
    } catch {
      return 'Uncaught value that cannot be printed';
    }
  }

  // The result is the script's promise, or what was thrown before it could start.
  return async function follow(result, started, echo) {
    try {
      if (!started) throw result;
      const completion = await result;
      const value = echo ? await completion.value : undefined;
      if (value !== undefined) print(value);
      ask('finish');
    } catch (error) {
      ask('finish', describe(error));
    }
  };
}`;
