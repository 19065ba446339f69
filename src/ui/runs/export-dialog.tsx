import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { describeChats } from '../../export/chat-counts';
import type { Precision } from '../../export/gguf/precision';
import { Dialog } from '../dialog';
import { downloadsFor, runName } from '../jobs';
import { Notice } from '../notice';
import { Select } from '../select';
import type { PageProps } from '../state/controller';
import { exportRun } from '../workers/exchange';
import type { ExportFormat } from '../workers/exchange-worker';
import type { RunSummary } from '../workers/manager';
import { download } from './download';
import { MissingModel } from './missing-model';
import { useWork } from './use-work';

const FORMATS: Record<ExportFormat, { label: string; about: string }> = {
  peft: { label: 'PEFT adapter', about: 'The trained adapter, with a model card and the chat template of training.' },
  merged: {
    label: 'Merged model',
    about: 'The whole model in f32, as transformers loads it.',
  },
  gguf: {
    label: 'GGUF',
    about:
      'The whole model with its system message and tools, for llama.cpp and Ollama. They cannot run a bundled model.',
  },
  chat: { label: 'Episodes as chats', about: 'The episodes of every training step, as JSON Lines with their tools.' },
  trl: {
    label: 'Folder for TRL',
    about: 'The adapter, the tasks and a script, to go on training with TRL on other machines.',
  },
};
const PRECISION_LABELS: Record<Precision, string> = { f16: 'f16', q8_0: 'Q8_0, about half the size' };
const NEED_AN_ADAPTER = ['peft', 'trl'];

export function ExportDialog({
  summary,
  onClose,
  controller,
}: PageProps & { summary: RunSummary; onClose(): void }): JSX.Element {
  const { id, checkpoints, header } = summary;
  const offered = Object.entries(FORMATS).filter(
    ([name]) => !NEED_AN_ADAPTER.includes(name) || header?.config.tuning === 'lora',
  );
  const [format, setFormat] = useState(offered[0][0] as ExportFormat);
  const [precision, setPrecision] = useState<Precision>('f16');
  const [chosen, choose] = useState<number>();
  const [report, setReport] = useState('');
  const { busy, error, start } = useWork();
  const step = checkpoints.find((kept) => kept === chosen) ?? checkpoints[checkpoints.length - 1];
  const fetches = downloadsFor(header?.config.model);

  function submit(event: Event): void {
    event.preventDefault();
    if (busy) return;
    setReport('');
    start(async (signal) => {
      const { zip, chats } = await exportRun(controller.page.manager, { id, format, step, precision }, signal);
      download(zip, `${runName(summary)} ${chats ? '' : `step ${step}`}`, `${format}.zip`);
      setReport(chats ? describeChats(chats) : `Wrote step ${step}. Its README.md shows how to use it.`);
    });
  }
  return (
    <Dialog title="Export" onClose={onClose}>
      <form class="stack" onSubmit={submit}>
        <Select
          label="Format"
          value={format}
          options={offered.map(([name, { label }]) => [name, label])}
          onChange={(name) => setFormat(name as ExportFormat)}
        />
        <p class="hint">
          {FORMATS[format].about} {fetches && `It reads ${fetches}, unless this browser has it.`}
          {NEED_AN_ADAPTER.includes(format) &&
            header?.config.env.source &&
            ' It includes the code of your environment.'}
        </p>
        {header && <MissingModel id={id} model={header.config.model} controller={controller} />}
        {format === 'gguf' && (
          <Select
            label="Precision"
            value={precision}
            options={Object.entries(PRECISION_LABELS)}
            onChange={(name) => setPrecision(name as Precision)}
          />
        )}
        {format !== 'chat' && (
          <Select
            label="Checkpoint"
            value={String(step)}
            options={checkpoints.map((kept) => [String(kept), `Step ${kept}`])}
            onChange={(value) => choose(Number(value))}
          />
        )}
        {error && <Notice kind="error">{error}</Notice>}
        <p role="status">{report}</p>
        <button type="submit" class="primary" aria-disabled={busy}>
          {busy ? 'Exporting…' : 'Download'}
        </button>
      </form>
    </Dialog>
  );
}
