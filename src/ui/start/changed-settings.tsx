import type { JSX } from 'preact';
import type { PageProps } from '../state/controller';

/** What differs from the job's usual settings, so that a link changes nothing unseen. A hidden one cannot be undone. */
export function ChangedSettings({ state: { draft, hide }, controller }: PageProps): JSX.Element | null {
  const changed = Object.entries(draft.settings).filter(([, text]) => text.trim() !== '');
  if (changed.length === 0) return null;
  const undo = (path: string): void =>
    controller.edit({ settings: Object.fromEntries(changed.filter(([other]) => other !== path)) });
  return (
    <ul class="chips" aria-label="Changed settings">
      {changed.map(([path, text]) => (
        <li key={path}>
          <code>
            {path}={text}
          </code>
          {!hide.includes('settings') && !hide.includes(path) && (
            <button type="button" class="quiet" aria-label={`Undo ${path}`} onClick={() => undo(path)}>
              ✕
            </button>
          )}
        </li>
      ))}
    </ul>
  );
}
