import { expect, test } from 'vitest';
import { goalCompletion } from '../../../src/train/metrics';

const tasks = ['a1', 'a2', 'b1', 'b2', 'c1', 'c2'].map((id) => ({ id, scenario: id[0], data: null }));
const played = (results, among = tasks) =>
  results.map((success, i) => ({ task: among[i], outcome: { success: Boolean(success) } }));

test('TGC counts tasks, and SGC scenarios whose tasks all pass', () => {
  expect(goalCompletion(tasks, played([1, 1, 1, 0, 0, 0]))).toEqual({ tgc: 1 / 2, sgc: 1 / 3 });
});

test('a scenario that was graded only in part is left out of SGC', () => {
  expect(goalCompletion(tasks, played([1, 1, 0, 0, 1]))).toEqual({ tgc: 3 / 5, sgc: 1 / 2 });
  expect(goalCompletion(tasks, played([1]))).toEqual({ tgc: 1 });
});

test('tasks without scenarios have neither', () => {
  const plain = [{ id: 'q', data: null }];
  expect(goalCompletion(plain, played([1], plain))).toEqual({});
});
