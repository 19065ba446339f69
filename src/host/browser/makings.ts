import { configOf } from '../plan';
import { type Draft, type Makings, makingsOf } from './draft';

/** The readers of every format are loaded only for a draft that has data. */
export async function makingsWithData(draft: Draft): Promise<Makings> {
  if (draft.data.length === 0) return makingsOf(draft);
  const data = await (await import('./own-data')).asJson(draft.data, configOf(draft).columns);
  return makingsOf({ ...draft, data });
}
