import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { messageOf } from '../../core/errors';
import { Notice } from '../notice';
import { downloadRun } from '../runs/download';
import type { PageProps } from '../state/controller';

/** What can be done for a run that the browser has no more room for. */
export function OutOfSpace({ id, name, controller }: PageProps & { id: string; name: string }): JSX.Element {
  const [error, setError] = useState<string>();
  const save = (): Promise<void> => downloadRun(controller, id, name).catch((failure) => setError(messageOf(failure)));
  return (
    <>
      <div class="row">
        <button type="button" onClick={save}>
          Save this run as a file
        </button>
        <span class="hint">
          To make room, delete other <a href={controller.href('runs')}>runs</a>, then resume.
        </span>
      </div>
      {error && <Notice kind="error">{error}</Notice>}
    </>
  );
}
