import type { ComponentType, JSX } from 'preact';
import { Notice } from '../notice';
import type { PageProps } from '../state/controller';
import { useAnswer } from '../state/use-answer';

/** Each belongs to one job, and is fetched only when that job is chosen. */
const PARTS = {
  editor: async () => (await import('../own/editor')).Editor,
  'data picker': async () => (await import('../sql/sql-inputs')).SqlInputs,
  'picker of tasks': async () => (await import('../own/task-files')).TaskFiles,
  'recorded run': async () => (await import('../sql/published-run')).PublishedRun,
} satisfies Record<string, () => Promise<ComponentType<PageProps>>>;

export function LazyPart({ name, ...props }: PageProps & { name: keyof typeof PARTS }): JSX.Element | null {
  const { value: Part, error } = useAnswer(name, (wanted): Promise<ComponentType<PageProps>> => PARTS[wanted]());
  if (error) {
    return (
      <Notice kind="error">
        The {name} could not be loaded ({error}). Reload the page.
      </Notice>
    );
  }
  return Part ? <Part {...props} /> : null;
}
