import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { messageOf } from '../../core/errors';
import { whyNoThreads } from '../../platform/browser/threads';
import { duelOnPage } from '../../speed/on-page';
import { PAGE_ROWS, type Row } from '../../speed/rows';
import { linesOf } from '../../speed/text';
import { CopyButton } from '../copy-button';
import { Notice } from '../notice';
import { useWork } from '../runs/use-work';
import type { PageProps } from '../state/controller';
import { kept } from '../state/kept';
import { useKept } from '../state/use-kept';

const ABOUT: Record<string, string> = {
  matmul: 'Matrix products of SmolLM2’s shapes, against jax-js',
  learn: 'Forward and backward, against our own matrix product',
  step: 'A whole RL step of the bundled assistant, against stock tfjs (slow)',
};

const CHOSEN = kept(
  'speed/rows',
  PAGE_ROWS.filter(({ long }) => !long).map(({ name }) => name),
);
/** Each row's text, by its name. */
const REPORTS = kept<Record<string, string>>('speed/reports', {});

export function SpeedView({ state }: PageProps): JSX.Element {
  const [chosen, choose] = useKept(CHOSEN);
  const [reports, setReports] = useKept(REPORTS);
  const [running, setRunning] = useState('');
  const { busy, start } = useWork();

  async function measure(signal: AbortSignal): Promise<void> {
    setReports({});
    for (const row of PAGE_ROWS.filter(({ name }) => chosen.includes(name))) {
      const report = (text: string): void => void setReports({ ...REPORTS.get(), [row.name]: text });
      setRunning(row.name);
      try {
        for await (const duel of duelOnPage(row, signal)) report(linesOf(duel).join('\n'));
      } catch (error) {
        if (signal.aborted) return;
        report(`${row.name} could not be measured. ${messageOf(error)}\n`);
      }
    }
  }
  const toggle = ({ name }: Row): void =>
    void choose(chosen.includes(name) ? chosen.filter((other) => other !== name) : [...chosen, name]);
  const machine = `${navigator.userAgent}\nLogical cores: ${navigator.hardwareConcurrency}\n`;
  const text = [machine, ...Object.values(reports)].join('\n');
  return (
    <>
      <h1>Speed</h1>
      <p>Time Rehearse and its peers on this computer, in turn and on the same work. Nothing is uploaded.</p>
      {state.activity === 'training' && (
        <Notice kind="warning">A run is training, which will spoil the figures.</Notice>
      )}
      {whyNoThreads() && <Notice kind="warning">The simd rows use one core. {whyNoThreads()}.</Notice>}
      <fieldset class="stack" disabled={busy}>
        <legend>Rows</legend>
        {PAGE_ROWS.map((row) => (
          <label key={row.name} class="choice">
            <input type="checkbox" checked={chosen.includes(row.name)} onChange={() => toggle(row)} />
            <span>
              <code>{row.name}</code> {ABOUT[row.name.split('/')[0]]}
            </span>
          </label>
        ))}
      </fieldset>
      <div class="row">
        <button type="button" class="primary" onClick={() => start(busy ? async () => {} : measure)}>
          {busy ? 'Stop' : 'Measure'}
        </button>
        <output class="hint">{busy && `Measuring ${running}… Leaving this view stops it.`}</output>
      </div>
      {Object.keys(reports).length > 0 && (
        <>
          <textarea
            class="figures"
            aria-label="Result"
            readOnly
            wrap="off"
            rows={text.split('\n').length}
            value={text}
          />
          <CopyButton text={text} />
        </>
      )}
    </>
  );
}
