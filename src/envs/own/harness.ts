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
  let definition, context, toolbox, shells = 0, runs = 0;

  const library = {
    defineEnvironment: (given) => given,
    named: (task) => ({ $task: task }),
    reply: (parts) => ({ $reply: parts }),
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
        if (key === 'tools' && typeof value !== 'function') return mapped(value, (tool) => mapped(tool, outlined));
        return key === 'rewards' ? mapped(value, outlined) : outlined(value);
      });
    },
    tasks: (split) => (Array.isArray(definition.tasks) ? definition.tasks : call(definition, 'tasks', split)),
    challenge: () => call(definition, 'challenge'),
    generate: (key) => call(definition, 'generate', key),
    async state(task, start) {
      context = { ...start, task, state: definition.state ? await call(definition, 'state', task) : {}, answer: '' };
    },
    part: (name) => call(definition, name, context),
    effect: async (name) => void (await call(definition, name, context)),
    async toolbox() {
      toolbox = await call(definition, 'tools', context);
      return typeof toolbox?.call === 'function' ? toolbox.schemas : undefined;
    },
    toolCall: (given) => call(toolbox, 'call', given, context),
    tool: (name, args) => call(definition.tools[name], 'run', args, context),
    onText(text) {
      context.answer = text;
      return definition.onText ? call(definition, 'onText', text, context) : library.done();
    },
    async reward(name) {
      const value = await call(definition.rewards, name, context);
      return typeof value === 'number' && !Number.isFinite(value) ? String(value) : value;
    },
    // A second parameter that has a default is the function's own, and keeps it.
    solve: (task, start) => call(definition, 'solve', task, ...(definition.solve.length > 1 ? [start] : [])),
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
