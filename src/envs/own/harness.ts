import { STRUCTURED_CLONE } from './clone';

/**
 * The code that runs inside QuickJS around a user's file. It stands in for `../author.ts`, and calls her functions.
 *
 * `serve` takes one request from the host, and tells it `enter` with the line of the function that it calls, `shell` for
 * each piece of code to run elsewhere, and at last `result` or `failure`. The host trusts none of it.
 */
export const HARNESS = `{
  'use strict';
  const host = apis.host;
  const waiting = new Map();
  let definition, context, shells = 0, runs = 0;

  const library = {
    defineEnvironment: (given) => given,
    done: (content) => ({ $reply: { content, done: true } }),
    mistake: (reason) => ({ $reply: { content: 'Error: ' + reason, isError: true } }),
    openShell() {
      const shell = shells++;
      return {
        run(code) {
          if (typeof code !== 'string') throw new TypeError('a shell runs text, not ' + typeof code);
          host.shell({ id: runs, shell, code });
          return new Promise((resolve) => waiting.set(runs++, resolve));
        },
      };
    },
  };
  function require(name) {
    if (name === 'rehearse/env') return library;
    throw new Error('"' + name + '" cannot be imported. An environment is one file, and imports only "rehearse/env"');
  }
  globalThis.structuredClone = ${STRUCTURED_CLONE};

  function call(owner, name, ...args) {
    host.enter(owner[name].lineNumber);
    return owner[name](...args);
  }
  const mapped = (object, change) =>
    typeof object === 'object' && object !== null && !Array.isArray(object)
      ? Object.fromEntries(Object.entries(object).map(([name, value]) => [name, change(value, name)]))
      : object;
  const outlined = (value) => (typeof value === 'function' ? '[function]' : value);

  const methods = {
    async load() {
      const module = { exports: {} };
      await globalThis.$file(require, module, module.exports);
      const exported = module.exports;
      definition = exported.default ?? ('tasks' in exported ? exported : undefined);
      return mapped(definition, (value, key) => {
        if (key === 'tasks' && Array.isArray(value)) return '[list]';
        if (key === 'tools') return mapped(value, (tool) => mapped(tool, outlined));
        return key === 'rewards' ? mapped(value, outlined) : outlined(value);
      });
    },
    tasks: (split) => (Array.isArray(definition.tasks) ? definition.tasks : call(definition, 'tasks', split)),
    async state(task) {
      context = { task, state: definition.state ? await call(definition, 'state', task) : {}, answer: '' };
    },
    prompt: () => call(definition, 'prompt', context),
    tool: (name, args) => call(definition.tools[name], 'run', args, context),
    onText(text) {
      context.answer = text;
      return definition.onText ? call(definition, 'onText', text, context) : library.done();
    },
    async reward(name) {
      const value = await call(definition.rewards, name, context);
      return typeof value === 'number' && !Number.isFinite(value) ? String(value) : value;
    },
    success: () => call(definition, 'success', context),
    solve: (task) => call(definition, 'solve', task),
  };

  // JSON would turn these into {} or leave them out, and say nothing.
  const OPAQUE = [Map, Set, WeakMap, WeakSet, RegExp, Error, ArrayBuffer, Function, Promise];
  function plain(_key, value) {
    const kind = Object(value) === value && OPAQUE.find((each) => value instanceof each);
    if (kind) throw new TypeError('it gave a value of type ' + kind.name + ', which is not plain data');
    return value;
  }

  async function serve() {
    const { method, args } = host.request();
    if (method === 'resume') return waiting.get(args[0])(args[1]);
    try {
      host.result(JSON.stringify(await methods[method](...args), plain));
    } catch (error) {
      host.failure({ message: String(error), stack: String(error?.stack) });
    }
  }
  Object.defineProperty(globalThis, '$serve', { value: serve });
}`;
