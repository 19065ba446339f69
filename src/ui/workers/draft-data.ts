import { configOf } from '../../settings/plan';
import { type Draft, type RunInputs, runInputsOf } from './draft';

/** The readers of every format are loaded only for a draft that has data. */
export async function runInputsWithData(draft: Draft): Promise<RunInputs> {
  if (draft.data.length === 0) return runInputsOf(draft, []);
  return runInputsOf(
    draft,
    await (await import('../../platform/browser/own-data')).storedInputs(draft.data, configOf(draft).columns),
  );
}
