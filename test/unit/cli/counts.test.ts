/** A score is never printed or exported without the episodes that it counts and leaves out. */
import { expect, onTestFinished, test, vi } from 'vitest';
import { Output } from '../../../src/cli/output';
import { fromDefinition } from '../../../src/envs/from-definition';
import { modelCard } from '../../../src/export/card';
import { toyConfig, toyDefinition } from '../../support/toy';
import { inProcessWorker, runToy } from '../../support/toy-run';

test('a run with a task that cannot be graded says so in its lines, its JSON and its card', async () => {
  const grade = ({ state }) => ({ reward: state.door + state.secret === 'bd' ? Number.NaN : 1, success: true });
  const platform = { spawnSimulator: () => inProcessWorker(() => fromDefinition({ ...toyDefinition, grade })) };
  const events = await runToy({ steps: 1, groupSize: 2, workers: 1 }, { platform });
  const log = vi.spyOn(console, 'log').mockImplementation(() => {});
  onTestFinished(() => log.mockRestore());
  const printed = (json) => {
    log.mockClear();
    events.forEach(new Output(json).show);
    return log.mock.calls.flat();
  };

  const text = printed(false).join('\n');
  expect(text).toMatch(/test at step 1: success 1\.000 \(.*\) on 3 tasks, 1 left out/);
  expect(text).toMatch(/episodes left out +seconds\n.* 6 +2 +[\d.]+\n/);
  expect(
    printed(true)
      .map((line) => JSON.parse(line))
      .filter(({ event }) => /^(step|eval)$/.test(event))
      .slice(1, 3),
  ).toMatchObject([{ tasks: 3, metrics: { faults: 1 } }, { metrics: { episodes: 6, faults: 2 } }]);
  const card = modelCard({ format: 'peft', config: toyConfig(), step: 1, events, base: { label: 'toy', path: 'toy' } });
  expect(card).toMatch(/\| Left out \|\n.*\| test \| 1 \| 3 \| 1\.000 \| [^|]+ \| 1 \|\n/s);
});
