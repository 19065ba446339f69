/** The values of a `split` column. */
import type { GivenSplit } from '../core/dataset';
import { keyword } from '../core/reading';

const SPLIT_NAMES = new Map<string, GivenSplit>([
  ['train', 'train'],
  ['training', 'train'],
  ['dev', 'dev'],
  ['validation', 'dev'],
  ['valid', 'dev'],
  ['val', 'dev'],
  ['test', 'test'],
  ['exclude', 'exclude'],
]);

export function splitCalled(name: string): GivenSplit | undefined {
  return SPLIT_NAMES.get(keyword(name));
}
