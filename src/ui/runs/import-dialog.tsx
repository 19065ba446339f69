import type { JSX } from 'preact';
import { useId, useState } from 'preact/hooks';
import { Dialog } from '../dialog';
import { TokenField } from '../form/token-field';
import { isFromFolder } from '../format';
import { downloadsFor } from '../jobs';
import { Notice } from '../notice';
import type { PageProps } from '../state/controller';
import { hubToken } from '../state/hub-token';
import { exchange } from '../workers/exchange';
import type { AdapterFacts, Importing } from '../workers/exchange-worker';
import { FileField } from './file-field';
import { ImportJob } from './import-job';
import { useWork } from './use-work';

function runNameFor([{ name }]: File[]): string {
  return (/^([^/]+)(\/|\.zip$)/i.exec(name)?.[1] ?? 'Imported adapter').slice(0, 200);
}

function baseInWords({ plan, holdsBase }: AdapterFacts, { model, folder }: Importing): string | undefined {
  if (folder) return 'The base model is the folder that you picked.';
  const fetches = downloadsFor(model.trim());
  if (model.trim()) return fetches && `This reads ${fetches}.`;
  if (holdsBase) return 'The adapter came with its base model, which is used unless you give another.';
  return isFromFolder(plan.settings.model)
    ? `The adapter was trained on ${plan.settings.model}. Pick that folder.`
    : undefined;
}

export function ImportDialog({ onClose, ...props }: PageProps & { onClose(): void }): JSX.Element {
  const { page } = props.controller;
  const [form, setForm] = useState<Importing & { facts: AdapterFacts }>();
  const { busy, error, start } = useWork();
  const [tried, setTried] = useState<Importing>();
  const modelId = useId();
  const edit = (change: Partial<Importing>): void => setForm((now) => now && { ...now, ...change });

  function read(files: File[]): void {
    setForm(undefined);
    start(async (signal) => {
      if (files.length === 0) return;
      const facts = await exchange(signal, (remote) => remote.read(files));
      const { model } = facts.plan.settings;
      setForm({
        facts,
        files,
        model: isFromFolder(model) ? '' : model,
        data: [],
        settings: {},
        name: runNameFor(files),
      });
    });
  }
  function submit(event: Event): void {
    event.preventDefault();
    if (busy || !form) return;
    setTried(form);
    start(async (signal) => {
      const importing = { ...form, model: form.model.trim() };
      const file = await exchange(signal, (remote) => remote.runFile(importing, hubToken.value));
      await page.ask((manager) => manager.unpack(file));
      await page.refreshList();
      onClose();
    });
  }
  const base = form && baseInWords(form.facts, form);
  return (
    <Dialog title="Import an adapter" onClose={onClose}>
      <form class="stack" onSubmit={submit}>
        <p>
          A PEFT adapter becomes step 0 of a new run, which Resume evaluates and trains on. Pick its zip or its folder,
          or just <code>adapter_config.json</code> and <code>adapter_model.safetensors</code>.
        </p>
        <div class="split even">
          <FileField label="Adapter files" multiple onPick={read} />
          <FileField label="Or the adapter’s folder" folder onPick={read} />
        </div>
        {form && (
          <>
            <div class="split even">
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
            </div>
            {base && <p class="hint">{base}</p>}
            {!form.folder && downloadsFor(form.model.trim()) && <TokenField />}
            <ImportJob plan={form.facts.plan} form={form} onEdit={edit} {...props} />
          </>
        )}
        {error && (!form || form === tried) && <Notice kind="error">{error}</Notice>}
        <button type="submit" class="primary" aria-disabled={busy || !form}>
          {busy ? 'Reading…' : 'Make the run'}
        </button>
      </form>
    </Dialog>
  );
}
