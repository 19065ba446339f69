/** In one list. */
export const MAX_TASKS = 200_000;
export const NO_ROWS = 'No rows were given. Name a file of them with --data FILE, or drop one on the page.';

/**
 * The code that runs around a user's file, in QuickJS or beside a trusted module. It stands in for `../author.ts`, and
 * calls her functions. Its value takes the host and a way to import the file, and gives a maker of `serve` functions,
 * each with an episode of its own. The maker may be given a host that hears only that episode's requests.
 *
 * `serve` takes one request from the host, and tells it `enter` with the line of the function that it calls, `wait` for
 * each service that the code needs, `items` for each part of a list of tasks, and at last `result` or `failure`.
 * It asks for `rows` in parts. The host trusts none of it.
 */
export const HARNESS = `(host, importFile, shared) => {
  'use strict';
  shared ??= { waiting: new Map(), shells: 0, requests: 0 };
  const { waiting } = shared;
  let exported, definition, guard, rowsAreTasks;

  function waitFor(hearer, service, given) {
    const id = shared.requests++;
    hearer.wait({ id, service, given: JSON.stringify(given) });
    return new Promise((resolve) => waiting.set(id, resolve));
  }
  const ask = (hearer, messages, options) =>
    waitFor(hearer, 'ask', { messages: typeof messages === 'string' ? [{ role: 'user', content: messages }] : messages, options });
  async function callTool(hearer, name, args) {
    const { isError, ...result } = await waitFor(hearer, 'mcp', { name, args });
    if (isError) throw new Error('the MCP server refused ' + name + ': ' + result.text);
    return result;
  }

  const library = {
    defineEnvironment: (given) => given,
    named: (task) => ({ $task: task }),
    reply: (parts) => ({ $reply: parts }),
    done: (content) => ({ $reply: { content, done: true } }),
    mistake: (reason) => ({ $reply: { content: 'Error: ' + reason, isError: true } }),
    openShell() {
      const shell = shared.shells++;
      return {
        run(code) {
          if (typeof code !== 'string') throw new TypeError('a shell runs text, not ' + typeof code);
          return waitFor(host, 'shell', { shell, code });
        },
      };
    },
  };

  function call(owner, name, ...args) {
    host.enter(owner[name].lineNumber);
    return owner[name](...args);
  }
  const mapped = (object, change) =>
    typeof object === 'object' && object !== null && !Array.isArray(object)
      ? Object.fromEntries(Object.entries(object).map(([name, value]) => [name, change(value, name)]))
      : object;
  // An outline goes no deeper than the host reads, so that a part is refused for its name or kind, whatever it holds.
  const outlined = (value) => (typeof value === 'function' ? '[function]' : Array.isArray(value) ? [] : value);
  const shallow = (value) => (typeof value === 'object' ? null : outlined(value));
  const parameter = (kind) => (Array.isArray(kind) ? kind : outlined(kind));
  const outlinedTool = (tool) =>
    mapped(outlined(tool), (value, key) => (key === 'parameters' ? mapped(outlined(value), parameter) : shallow(value)));

  // A long list leaves in parts, since its whole text might not fit beside it.
  function handOver(tasks) {
    if (!Array.isArray(tasks)) return tasks;
    if (tasks.length > ${MAX_TASKS})
      throw 'there are ' + tasks.length + ' tasks, and the limit is ${MAX_TASKS}. Give fewer.';
    for (let first = 0; first < tasks.length; first += 500) {
      const texts = Array.from(tasks.slice(first, first + 500), (task, i) => {
        try {
          return JSON.stringify(task, finite) ?? 'null';
        } catch (error) {
          throw 'task ' + (first + i) + ': ' + (error?.message ?? error);
        }
      });
      host.items('[' + texts + ']');
    }
    return [];
  }

  // A row inherits from the guard, which so hears of every name that the row lacks. The language itself asks for two.
  function guardOf(columns, refusal) {
    const allowed = new Set([...columns, 'then', 'toJSON']);
    return new Proxy({}, {
      get(target, name, row) {
        if (typeof name === 'symbol' || name in target || allowed.has(name)) return Reflect.get(target, name, row);
        throw new Error(refusal.replace('%s', () => JSON.stringify(name)));
      },
    });
  }
  const asRow = (row) => (typeof row === 'object' && !Array.isArray(row) ? Object.setPrototypeOf(row, guard) : row);
  const asTask = (task) => (rowsAreTasks ? asRow(task) : task);

  async function tasksFromRows(split) {
    const rows = [];
    for (let part; (part = host.rows(rows.length)).length > 0; ) rows.push(...part.map(asRow));
    let used = false;
    const watched = new Proxy(rows, { get: (target, name) => ((used = true), target[name]) });
    const tasks = await call(definition, 'tasks', split, watched);
    if (!used && split === 'train')
      throw 'it would ignore the rows of the data. Write tasks(split, rows), or set warmStart.source=chats if they are chats.';
    return tasks;
  }

  async function tasksAlone(split) {
    try {
      return await call(definition, 'tasks', split);
    } catch (error) {
      if (definition.tasks.length > 1 && error instanceof TypeError) error.message += '. ${NO_ROWS}';
      throw error;
    }
  }

  const methods = {
    async load() {
      exported = await importFile(library);
      definition = exported.default ?? ('tasks' in exported || 'prompt' in exported ? exported : undefined);
      return mapped(outlined(definition), (value, key) => {
        if (key === 'tasks' && Array.isArray(value)) return '[list]';
        if (key === 'mcp') return mapped(outlined(value), parameter);
        return key === 'tools' ? mapped(outlined(value), outlinedTool) : mapped(outlined(value), shallow);
      });
    },
    columns(names, refusal) {
      guard = guardOf(names, refusal);
      rowsAreTasks = definition.tasks === undefined;
    },
    tasks: async (split) =>
      handOver(Array.isArray(definition.tasks) ? definition.tasks : await (guard ? tasksFromRows : tasksAlone)(split)),
    challenge: async () => handOver(await call(definition, 'challenge')),
    // We let go of the tasks, and QuickJS frees them unless one of her other functions can still reach them.
    forgetTasks() {
      const { tasks, challenge, ...rest } = definition;
      // The word also occurs in prompts, so only a member of it, or its use as a value, counts.
      const THIS = /\\bthis\\s*(\\??\\.[\\w[]|\\[)|([=([,:]|\\.\\.\\.|\\breturn)\\s*this\\s*[,;)\\]}\\n]/;
      const usesThis = (part) => typeof part === 'function' && THIS.test(part);
      if (Object.values(rest).some(usesThis)) return;
      delete exported.default;
      definition = rest;
      exported = undefined;
    },
    generate: (key) => call(definition, 'generate', key),
    // A second parameter that has a default is the function's own, and keeps it.
    solve: (task, start) => call(definition, 'solve', asTask(task), ...(definition.solve.length > 1 ? [start] : [])),
  };

  const episodeMethods = (hearer, context, toolbox) => ({
    async state(given, start, folder) {
      const task = asTask(given);
      context = { ...start, task, state: definition.state ? await call(definition, 'state', task) : {}, answer: '' };
      // Not enumerable, so that a context can be copied or printed as plain data.
      const mcp = { call: callTool.bind(undefined, hearer), folder: folder ?? undefined };
      Object.defineProperties(context, { ask: { value: ask.bind(undefined, hearer) }, mcp: { value: mcp } });
    },
    part: (name) => call(definition, name, context),
    effect: async (name) => void (await call(definition, name, context)),
    reset: async () => void (await call(definition.mcp, 'reset', context)),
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
  });

  // JSON would turn these into {} or leave them out, and say nothing.
  const OPAQUE = [Map, Set, WeakMap, WeakSet, RegExp, Error, ArrayBuffer, Function, Promise];
  const at = (key) => (key === '' ? '' : ' for "' + key + '"');
  function plain(key, value) {
    if (Object(value) !== value || Object.getPrototypeOf(value) === Object.prototype || Array.isArray(value)) return value;
    const kind = OPAQUE.find((each) => value instanceof each);
    if (kind) throw new TypeError('it gave' + at(key) + ' a value of type ' + kind.name + ', which is not plain data');
    return value;
  }
  const isLost = (value) => typeof value === 'number' && !Number.isFinite(value);
  function finite(key, value) {
    if (!isLost(value)) return plain(key, value);
    throw new TypeError('it gave' + at(key) + ' the number ' + value + ', which JSON cannot hold. Use a finite number, or text');
  }
  // The model may cause such a number, as by dividing by zero, and then reads it by name.
  const spelt = (key, value) => (isLost(value) ? String(value) : plain(key, value));
  // In a tool's schema, an infinite bound and none mean the same.
  const REPLACERS = { tool: spelt, toolCall: spelt, onText: spelt, load: plain, toolbox: plain };

  function describe(thrown) {
    // A failed fetch says why only in its cause.
    if (thrown instanceof Error && thrown.cause instanceof Error) return thrown + ' (' + (thrown.cause.message || thrown.cause.code) + ')';
    if (typeof thrown !== 'object' || thrown instanceof Error) return String(thrown);
    try {
      return 'it threw ' + JSON.stringify(thrown);
    } catch {
      return 'it threw an object with the keys ' + Object.keys(thrown).join(', ');
    }
  }

  async function serve(all) {
    const { method, args } = host.request();
    if (method === 'resume') {
      waiting.get(args[0])(args[1]);
      return void waiting.delete(args[0]);
    }
    try {
      host.result(JSON.stringify(await all[method](...args), REPLACERS[method] ?? finite));
    } catch (error) {
      host.failure({ message: describe(error), stack: String(error?.stack) });
    }
  }
  return (hearer = host) => serve.bind(undefined, { ...methods, ...episodeMethods(hearer) });
}`;
