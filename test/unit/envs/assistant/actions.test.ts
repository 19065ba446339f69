import { describe, expect, test } from 'vitest';
import type { Message } from '../../../../src/core/environment';
import { begin, dataOf, named, play, solutionOf, taskOf, world } from './play';

const tool = (name: string, args: Record<string, string | number> | string = {}): Message => ({
  role: 'assistant',
  content: '',
  toolCalls: [{ name, arguments: args }],
});

describe('code', () => {
  test('may await, sit in a fence, and declare a const again', async () => {
    const { replies } = await play(world(), taskOf('pay-friend'), [
      'const me = await apis.supervisor.show_profile()',
      'Who is it?\n```js\nprint(me.name, me.today)\n```',
      'const me = new Date().toISOString(); me',
    ]);
    expect(replies.map(({ content }) => content)).toEqual(['ok', 'Robin 2025-06-18', '2025-06-18T12:00:00.000Z']);
  });

  test("recovers from a missing rename_file with move_file, as in the article's example", async () => {
    const task = taskOf('tidy-folder');
    const each = `for (const f of apis.files.list_files({ folder: "${dataOf(task).values.folder}" }))`;
    const { say, finish } = await begin(world(), task);
    expect(await say(`${each} apis.files.rename_file({ id: f.id, name: f.date + "_" + f.name })`)).toMatchObject({
      content: 'Error: no API rename_file. Try move_file.',
      isError: true,
    });
    const docs = await say('apis.api_docs.show({ api: "move_file" })');
    const [, id] = /^move_file\(\{ (\w+), name, folder \}\)/.exec(docs.content) ?? [];
    await say(
      `${each} apis.files.move_file({ ${id}: f.id, name: f.date + "_" + f.name, folder: f.year < 2025 ? "trash" : f.folder })`,
    );
    expect(await finish()).toMatchObject({ success: true, metrics: { 'behaviour/read_docs_first': 0 } });
  });

  test('changes nothing after the task is complete', async () => {
    const task = taskOf('pay-friend');
    const [, program, end] = await solutionOf(world(), task);
    const { replies, changes } = await play(world(), task, [`${end.content}\n${program.content}`]);
    expect(replies[0].content).toBe('Error: the task is already complete.');
    expect(changes).toEqual([]);
  });
});

describe.each([
  ['an endless loop', 'while (true) {}', 'instruction'],
  ['a memory bomb', 'const all = []; for (;;) all.push(new Float64Array(1e5))', 'memory'],
  ['deep recursion', 'function down() { down() } down()', 'stack'],
  ['a flood of output', 'for (;;) print("la ".repeat(100))', 'output'],
  ['a slow regex', '/(a+)+$/.test("a".repeat(50) + "!")', 'instruction'],
])('%s', (_name, runaway, budget) => {
  test('ends in an observation, and harms neither its episode nor another', async () => {
    const environment = world();
    const [task, otherTask] = [taskOf('tidy-folder'), taskOf('folder-size')];
    const turns = await solutionOf(environment, otherTask);
    const alone = await play(environment, otherTask, turns);

    const [own, other] = [await begin(environment, task), await begin(environment, otherTask)];
    await own.say('const answer = "kept"');
    // The other's answer waits in a variable of the same name.
    const replies = [await other.say(turns[0]), await other.say(turns[1])];
    expect(await own.say(runaway)).toMatchObject({
      content: expect.stringContaining(`BudgetError: ${budget} budget exceeded`),
      isError: true,
    });
    replies.push(await other.say(turns[2]));
    expect({ replies, ...(await other.finish()) }).toEqual({ ...alone, success: true });

    expect((await own.say('answer')).content).toBe('kept');
    for (const turn of await solutionOf(environment, task)) await own.say(turn);
    expect((await own.finish()).success).toBe(true);
  });
});

describe('tools', () => {
  test.each([
    ['home', 'files__rename_file', 'todo__close_todo'],
    ['office', 'todo__close_todo', 'files__rename_file'],
  ] as const)('in %s lack %s', async (deployment, lacking, present) => {
    const { opening } = await begin(world({ deployment, actions: 'tools' }), taskOf('pay-friend'));
    const names = opening.tools?.map(({ name }) => name);
    expect(names).toContain(present);
    expect(names).not.toContain(lacking);
  });

  test("have the task's names for parameters", async () => {
    const task = taskOf('pay-friend');
    const { opening } = await begin(world({ actions: 'tools' }), task);
    const pay = opening.tools?.find(({ name }) => name === 'payments__pay');
    expect(pay?.parameters.required).toEqual([named(task, 'pay', 'to'), 'amount']);
  });

  test.each([
    [tool('pay'), 'unknown tool. A name has the form app__api.'],
    [tool('payments__pay', '{"amount":'), 'the arguments of payments__pay must be a JSON object.'],
    [tool('shop__list_orders', { page: 0 }), 'pages start at 1.'],
  ])('report a mistake: %#', async (turn, error) => {
    const { replies } = await play(world({ actions: 'tools' }), taskOf('pay-friend'), [turn]);
    expect(replies).toEqual([{ role: 'tool', content: `Error: ${error}`, isError: true }]);
  });

  test('take a turn of text as the answer', async () => {
    const [environment, task] = [world({ actions: 'tools' }), taskOf('top-song')];
    const end = (await solutionOf(environment, task)).at(-1)?.toolCalls?.[0].arguments as { answer: string };
    expect((await play(environment, task, [end.answer])).success).toBe(true);
  });
});
