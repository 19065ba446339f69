import type { JSX } from 'preact';
import type { Problems } from '../../settings/plan';
import type { PageProps } from '../state/controller';

interface Props extends PageProps {
  problems: Problems;
}

/**
 * What differs from the job's usual settings, so that a link changes nothing unseen. A hidden one cannot be undone,
 * unless the run could not start otherwise.
 */
export function ChangedSettings({ state: { draft, hide }, controller, problems }: Props): JSX.Element | null {
  const changed = Object.entries(draft.settings).filter(([, text]) => text.trim() !== '');
  if (changed.length === 0) return null;
  const undo = (path: string): void =>
    controller.edit({ settings: Object.fromEntries(changed.filter(([other]) => other !== path)) });
  const canUndo = (path: string): boolean =>
    !(hide.includes('settings') || hide.includes(path)) || problems.settings.has(path) || !!problems.combination;
  return (
    <ul class="chips" aria-label="Changed settings">
      {changed.map(([path, text]) => (
        <li key={path}>
          <code>
            {path}={text}
          </code>
          {problems.settings.has(path) && <span class="problem">is not valid</span>}
          {canUndo(path) && (
            <button type="button" class="quiet" aria-label={`Undo ${path}`} onClick={() => undo(path)}>
              ✕
            </button>
          )}
        </li>
      ))}
    </ul>
  );
}
