import type { RunView } from '../workers/run-view';
import type { PageProps } from './controller';
import { useAnswer } from './use-answer';

/** Saved runs by their ids, as far as they have been read. The one on show is live. */
export function useViews(
  ids: readonly string[],
  { state, controller }: PageProps,
): { views: RunView[]; error?: string } {
  const { value: stored = [], error } = useAnswer(
    [...ids, state.run?.id].join(),
    () => Promise.all(ids.map((id) => controller.page.ask((manager) => manager.view(id)))),
    true,
  );
  const known = state.run ? [state.run, ...stored] : stored;
  return { views: ids.flatMap((id) => known.find((view) => view.id === id) ?? []), error };
}
