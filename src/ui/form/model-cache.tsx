import type { JSX } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { messageOf } from '../../core/errors';
import { type CachedModel, deleteCachedModel, listCachedModels } from '../../store/browser/cached-models';
import { counted, fileSize } from '../format';
import { Notice } from '../notice';

function question({ name, imported }: CachedModel): string {
  const remedy = imported ? 'need its folder to be picked again' : 'download it again';
  return `Delete ${name} from this browser? Its runs stay, and will ${remedy}.`;
}

/** It reads the cache each time that it is unfolded. */
export function ModelCache(): JSX.Element {
  const [models, setModels] = useState<CachedModel[]>();
  const [error, setError] = useState<string>();
  const summary = useRef<HTMLElement>(null);
  const fail = (cause: unknown): void => setError(messageOf(cause));
  const refresh = (): Promise<void> => listCachedModels().then(setModels, fail);
  const remove = async (model: CachedModel): Promise<void> => {
    if (!confirm(question(model))) return;
    setError(undefined);
    await deleteCachedModel(model.name).catch(fail);
    summary.current?.focus(); // the button is about to go
    await refresh();
  };
  const total = models?.reduce((sum, { bytes }) => sum + bytes, 0) ?? 0;
  return (
    <details onToggle={(event) => event.currentTarget.open && refresh()}>
      <summary ref={summary}>Models kept in this browser</summary>
      <div class="stack">
        {error && <Notice kind="error">{error}</Notice>}
        {models && models.length > 0 && (
          <ul class="files" aria-label="Kept models">
            {models.map((model) => (
              <li key={model.name}>
                <span>
                  {model.name} <span class="hint">{fileSize(model.bytes)}</span>
                </span>
                <button type="button" aria-label={`Delete ${model.name}`} onClick={() => remove(model)}>
                  Delete
                </button>
              </li>
            ))}
          </ul>
        )}
        {models && (
          <p class="hint">
            {models.length > 0 ? `${counted(models.length, 'model')}, ${fileSize(total)} in all.` : 'None is kept.'}
          </p>
        )}
      </div>
    </details>
  );
}
