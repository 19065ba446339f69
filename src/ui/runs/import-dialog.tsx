import type { JSX } from 'preact';
import { useId, useState } from 'preact/hooks';
import { JOBS } from '../../settings/presets';
import { Dialog } from '../dialog';
import { FileInput } from '../file-input';
import { downloadsFor, takesOwnInputs, usesDatabases } from '../jobs';
import { Notice } from '../notice';
import { Select } from '../select';
import type { PageProps } from '../state/controller';
import { exchange } from '../workers/exchange';
import type { Importing } from '../workers/exchange-worker';
import { useWork } from './use-work';

function FileField({
  label,
  folder,
  onPick,
}: {
  label: string;
  folder?: boolean;
  onPick(files: File[]): void;
}): JSX.Element {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <FileInput id={id} multiple folder={folder} onPick={onPick} />
    </div>
  );
}

export function ImportDialog({ onClose, controller }: PageProps & { onClose(): void }): JSX.Element {
  /** `job` is the one that the adapter came from, or else the default. */
  const [form, setForm] = useState<Importing & { job: string }>();
  const { busy, error, start } = useWork();
  const modelId = useId();
  const edit = (change: Partial<Importing>): void => setForm((now) => now && { ...now, ...change });

  function read(files: File[]): void {
    setForm(undefined);
    start(async (signal) => {
      if (files.length === 0) return;
      const { preset, settings } = await exchange(signal, (remote) => remote.plan(files));
      const name = files.length === 1 ? files[0].name.replace(/\.zip$/i, '').slice(0, 200) : 'Imported adapter';
      setForm({ files, job: preset, model: settings.model, data: [], name });
    });
  }
  function submit(event: Event): void {
    event.preventDefault();
    if (busy || !form) return;
    start(async (signal) => {
      const file = await exchange(signal, (remote) => remote.runFile({ ...form, model: form.model.trim() }));
      await controller.page.ask((manager) => manager.unpack(file));
      await controller.page.refreshList();
      onClose();
    });
  }
  const job = form?.preset ?? form?.job ?? '';
  const fetches = !form?.folder && downloadsFor(form?.model);
  return (
    <Dialog title="Import an adapter" onClose={onClose}>
      <form class="stack" onSubmit={submit}>
        <p>
          A PEFT adapter becomes step 0 of a new run, which Resume evaluates and trains on. Pick its zip, or{' '}
          <code>adapter_config.json</code> and <code>adapter_model.safetensors</code>, with any{' '}
          <code>rehearse.json</code>.
        </p>
        <FileField label="Adapter files" onPick={read} />
        {form && (
          <>
            <Select
              label="Job"
              value={job}
              options={Object.entries(JOBS).map(([preset, { label }]) => [preset, label])}
              onChange={(preset) => edit({ preset: preset === form.job ? undefined : preset, data: [] })}
            />
            <div class="field">
              <label for={modelId}>Base model</label>
              <input
                id={modelId}
                type="text"
                value={form.model}
                onInput={(event) => edit({ model: event.currentTarget.value })}
              />
            </div>
            <FileField
              label="Or its folder"
              folder
              onPick={(files) => edit({ folder: files.length > 0 ? files : undefined })}
            />
            {JOBS[job] && takesOwnInputs(job) && (
              <FileField
                key={job}
                label={
                  usesDatabases({ preset: job, settings: {} }) ? 'Databases and questions' : 'Questions and passages'
                }
                onPick={(data) => edit({ data })}
              />
            )}
            {fetches && <p class="hint">This reads {fetches}.</p>}
          </>
        )}
        {error && <Notice kind="error">{error}</Notice>}
        <button type="submit" class="primary" aria-disabled={busy || !form}>
          {busy ? 'Reading…' : 'Make the run'}
        </button>
      </form>
    </Dialog>
  );
}
