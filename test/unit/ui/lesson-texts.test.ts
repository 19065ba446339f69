/** What the lessons say agrees with what their runs do, and with their own definitions. */
import { expect, test } from 'vitest';
import { easy, hard } from '../../../src/rl/by-difficulty';
import { configOf } from '../../../src/settings/plan';
import { difficulty } from '../../../src/ui/lessons/content/difficulty';
import { groups } from '../../../src/ui/lessons/content/groups';
import { armPlan } from '../../../src/ui/lessons/content/lesson';

test.each([easy, hard])('tasks that always pass or always fail come up, as the lesson on difficulty says', (make) => {
  const { tasksPerStep } = configOf(armPlan(difficulty, 0, 1));
  const tasks = Array.from({ length: 72 }, (_, i) => ({ id: `t${i}`, data: i % 3 }));
  const attempts = (passes) => [0, 1].map((i) => ({ outcome: { success: i < passes } }));
  const curriculum = make(tasks, 1);
  curriculum.observe(tasks.map((task) => ({ task, trajectories: attempts(task.data) })));
  const steps = Array.from({ length: 18 }, () => curriculum.next(tasksPerStep));
  const unmixed = steps.map((picked) => picked.filter(({ data }) => data !== 1));
  expect(new Set(unmixed.flat()).size).toBe(48);
  expect(Math.max(...unmixed.map(({ length }) => length))).toBeLessThanOrEqual(tasksPerStep / 4);
  expect(difficulty.before.join(' ')).toMatch(/Such tasks still come up, because at least a quarter/);
});

test('the lesson on groups calls only the group’s mean a baseline', () => {
  expect(configOf(armPlan(groups, 2, 1)).method).toBe('reinforce');
  expect(groups.after.join(' ')).toContain('The third run has no baseline');
  expect(groups.after.join(' ')).not.toMatch(/fair (baseline|one)/);
});
