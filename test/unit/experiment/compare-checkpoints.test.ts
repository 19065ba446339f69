import { beforeAll, expect, test, vi } from 'vitest';
import { changeLines, comparisonLines, scoreLines } from '../../../src/cli/eval-lines';
import { NO_DATA } from '../../../src/core/dataset';
import { named } from '../../../src/envs/author';
import { fromDefinition } from '../../../src/envs/from-definition';
import { differingRules } from '../../../src/experiment/comparable';
import { compareCheckpoints } from '../../../src/experiment/compare-checkpoints';
import { memoryStore } from '../../../src/store/memory-store';
import { toyConfig, toyDefinition, toySource } from '../../support/toy';
import { inProcessWorker, ofKind, runToy } from '../../support/toy-run';

const store = memoryStore();
let trained = [];
beforeAll(async () => {
  trained = await runToy({ steps: 12, workers: 1 }, { store });
});

/** `definitions` has what each side changes in the toy environment, by its seed. */
async function compare({ settings = [{}, {}], definitions = {}, samples = 1, gpu = async () => undefined } = {}) {
  const build = ({ seed }) => fromDefinition({ ...toyDefinition, ...definitions[seed] });
  const platform = { cores: 1, gpu, spawnSimulator: () => inProcessWorker(build), openModel: async () => toySource() };
  const [before, after] = settings.map((own) => ({ config: toyConfig({ workers: 1 }, own), dataset: NO_DATA }));
  const events = [];
  const sides = {
    baseline: { ...before, name: 'A' },
    candidate: { ...after, name: 'B', checkpoint: { store, step: 'last' } },
  };
  const signal = new AbortController().signal;
  await compareCheckpoints({ ...sides, samples, platform, signal, emit: (event) => events.push(event) }, 'test');
  return events;
}

test('it finds the tasks that changed between the run’s own evaluations', async () => {
  const [first, last] = ofKind(trained, 'episodes').filter(({ split }) => split === 'test');
  const mended = last.episodes.filter(({ success }, task) => success && !first.episodes[task].success);
  expect(mended.length).toBeGreaterThan(0);
  const events = await compare();
  const comparison = events.at(-1);
  expect(comparison).toMatchObject({
    pairs: 4,
    leftOut: 0,
    mendedTasks: mended.map(({ task }) => task),
    differences: [],
  });
  expect(ofKind(events, 'eval').map(({ side, success }) => [side, success])).toEqual([
    ['baseline', comparison.before],
    ['candidate', comparison.after],
  ]);
  const changes = ofKind(events, 'change').filter(({ change }) => change === 'mended');
  expect(changes.flatMap(({ after }) => after)).toEqual(mended);
  expect(changeLines(changes[0])).toMatch(
    /was mended\n--- Before: failed with reward 0.*--- After: passed with reward 1/s,
  );
  expect(comparisonLines(comparison, false)).toContain(`${mended.length} mended, ${comparison.broken} broken`);
});

test('a fault on either side takes its task out of the pairs, and is counted', async () => {
  const failingOn = (task) => ({
    grade: (context) => (context.id === task ? { reward: Number.NaN } : toyDefinition.grade(context)),
  });
  const definitions = { 1: failingOn('test-ac'), 2: failingOn('test-bd') };
  const events = await compare({ settings: [{ seed: 1 }, { seed: 2 }], definitions });
  expect(events.at(-1)).toMatchObject({ pairs: 2, leftOut: 2 });
  expect(comparisonLines(events.at(-1), false)).toContain('From A to B, on 2 test tasks, 2 left out:');
});

test('samples of a task differ, and give pass@k', async () => {
  const warm = { eval: { temperature: 1 } };
  const events = await compare({ settings: [warm, warm], samples: 24 });
  const [, score] = ofKind(events, 'eval');
  expect(score).toMatchObject({ tasks: 4, samples: 24, temperature: 1, success: events.at(-1).after });
  expect(score.metrics['pass@1']).toBeCloseTo(score.success);
  expect(score.metrics['pass@24']).toBeGreaterThan(score.success);
  expect(ofKind(events, 'change')[0].before).toHaveLength(24);
  expect(scoreLines(score)).toMatch(/24 samples a task at temperature 1: pass@1 .* pass@16 [\d.]+, pass@24 /);
});

test('other tasks are refused before a device is opened, even under the same ids', async () => {
  const gpu = vi.fn();
  const tasks = (split) =>
    toyDefinition.tasks(split).map(({ $task }) => named({ ...$task, data: { ...$task.data, door: 'a' } }));
  const settings = [{ seed: 1, backend: 'auto' }, { seed: 2 }];
  await expect(compare({ settings, definitions: { 2: { tasks } }, gpu })).rejects.toThrow(
    'The test tasks differ, so they cannot be paired: A has 4, B has 4, and 2 are the same.',
  );
  expect(gpu).not.toHaveBeenCalled();
  await expect(compare({ settings: [{}, { eval: { testTasks: 3 } }] })).rejects.toThrow('--set eval.testTasks=3');
});

test('other limits are allowed, with a warning', async () => {
  const events = await compare({ settings: [{}, { rollout: { maxTurns: 3 }, optimizer: { learningRate: 1 } }] });
  expect(events[0]).toMatchObject({ code: 'different-rules', message: expect.stringContaining('rollout.maxTurns') });
  expect(events.at(-1).differences).toEqual(['rollout.maxTurns (2 against 3)']);
});

test('other tools are named, but not a file that has only moved', () => {
  const side = (env, passages = []) => ({ name: '', config: toyConfig({ env }), dataset: { ...NO_DATA, passages } });
  expect(differingRules(side({ file: 'a.js', source: '1' }), side({ file: 'b.js', source: '1' }))).toEqual([]);
  expect(
    differingRules(side({ source: '1' }), side({ source: '2', actions: 'tools' }, [{ title: 'T', text: 't' }])),
  ).toEqual(['env.actions ("code" against "tools")', 'the environment’s code', 'the passages or databases']);
});
