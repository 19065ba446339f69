import { configOf } from '../../settings/plan';
import { type Draft, type Makings, makingsOf } from './draft';

/** The readers of every format are loaded only for a draft that has data. */
export async function makingsWithData(draft: Draft): Promise<Makings> {
  if (draft.data.length === 0) return makingsOf(draft, []);
  return makingsOf(
    draft,
    await (await import('../../platform/browser/own-data')).storedInputs(draft.data, configOf(draft).columns),
  );
}
