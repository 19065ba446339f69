/** A run file holds no base model, so a run on a model folder asks for that folder in a browser that lacks it. */
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { FileInput } from '../file-input';
import { isFromFolder, shortModelName } from '../format';
import { Notice } from '../notice';
import type { PageProps } from '../state/controller';
import { useAnswer } from '../state/use-answer';
import { useWork } from './use-work';

interface Props extends Pick<PageProps, 'controller'> {
  id: string;
  model: string;
}

export function MissingModel({ id, model, controller }: Props): JSX.Element | null {
  const { page } = controller;
  const [given, setGiven] = useState(false);
  const { busy, error, start } = useWork();
  const { value: has } = useAnswer(isFromFolder(model) ? model : undefined, (name) =>
    page.ask((manager) => manager.hasModel(name)),
  );
  const pick = (files: File[]): void => {
    if (busy || files.length === 0) return;
    start(async () => {
      await page.ask((manager) => manager.giveModel(id, files));
      await page.refreshList();
      if (page.state.run?.id === id) await controller.open(id);
      setGiven(true);
    });
  };
  if (given) return <p class="hint">This browser now has the run’s model.</p>;
  if (has !== false) return null;
  return (
    <section class="card stack" aria-label="Missing model">
      <p>
        This run was trained on the model folder{' '}
        <code>{model.startsWith('local:') ? shortModelName(model) : model}</code>, which this browser does not have.
        Pick a folder with the same files, whatever its name.
      </p>
      <div class="row">
        <label class="button">
          {busy ? 'Reading…' : 'Pick the model’s folder'}
          <FileInput hidden folder onPick={pick} />
        </label>
      </div>
      {error && <Notice kind="error">{error}</Notice>}
    </section>
  );
}
