import { environmentOf } from '../jobs';
import type { Draft } from '../workers/draft';

/** The form as a worker gets it. Imports are bundled before that, since a dropped folder cannot be sent to a worker. */
export async function withBundle(draft: Draft): Promise<Draft> {
  if (draft.source === undefined || environmentOf(draft)?.origin !== 'file') return draft;
  const { bundled } = await import('./bundling');
  return { ...draft, source: (await bundled(draft.source, draft.ownFolder)).source };
}
