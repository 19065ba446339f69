import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { messageOf } from '../../core/errors';
import { FileInput } from '../file-input';
import { counted, fileSize } from '../format';
import { Notice } from '../notice';
import type { PageProps } from '../state/controller';
import { kept } from '../state/kept';
import { useKept } from '../state/use-kept';
import { Comparison } from './comparison';
import { Experiment } from './experiment';
import { ImportDialog } from './import-dialog';
import { SavedRun } from './saved-run';
import { useExperimentFile } from './use-experiment-file';

/** Runs that are compared until the user chooses. */
const FIRST_COMPARED = 3;

export function RunsView(props: PageProps): JSX.Element {
  const { state, controller } = props;
  const { runs, errors } = state;
  const [chosen, choose] = useKept(kept<string[] | undefined>('runs/compared', undefined));
  const [reading, setReading] = useState(false);
  const [importing, setImporting] = useState(false);
  const experiment = useExperimentFile();
  useEffect(() => void controller.page.refreshList(), []); // another tab may have changed it
  const readable = runs.filter(({ header }) => header).map(({ id }) => id);
  const compared = chosen ? readable.filter((id) => chosen.includes(id)) : readable.slice(0, FIRST_COMPARED);
  const bytes = runs.reduce((sum, run) => sum + (run.bytes ?? 0), 0);

  async function read(files: File[]): Promise<void> {
    setReading(true);
    await controller.onRuns(async () => {
      const refusals: string[] = [];
      for (const file of files) {
        const refusal = await controller.page.ask((manager) => manager.unpack(file)).then(() => '', messageOf);
        if (refusal) refusals.push(refusal.includes(file.name) ? refusal : `${file.name}: ${refusal}`);
      }
      const opened = files.length - refusals.length;
      const rest = opened > 0 ? [`Opened the other ${opened === 1 ? 'file' : counted(opened, 'file')}.`] : [];
      if (refusals.length > 0) throw new Error([...refusals, ...rest].join('\n'));
    });
    setReading(false);
  }
  return (
    <>
      <div class="row spread">
        <h1>Runs</h1>
        <div class="row">
          <label class="button">
            {reading ? 'Reading…' : 'Open a run file'}
            <FileInput hidden multiple onPick={read} />
          </label>
          <label class="button">
            Open an experiment
            <FileInput hidden accept=".json,application/json" onPick={([file]) => experiment.open(file)} />
          </label>
          <button type="button" onClick={() => setImporting(true)}>
            Import an adapter
          </button>
        </div>
      </div>
      {importing && <ImportDialog onClose={() => setImporting(false)} {...props} />}
      {errors.list && <Notice kind="error">{errors.list}</Notice>}
      {experiment.error && <Notice kind="error">{experiment.error}</Notice>}
      {experiment.shown && <Experiment report={experiment.shown} onClose={experiment.close} />}
      <section class="card stack" aria-label="Saved runs">
        <p class="hint">
          {runs.length === 0
            ? 'Each run that you train is kept in this browser. There is none yet.'
            : `${counted(runs.length, 'run')} in this browser${bytes > 0 ? `, using ${fileSize(bytes)}` : ''}. Tick those to compare.`}
        </p>
        <ul class="saved">
          {runs.map((summary) => (
            <SavedRun
              key={summary.id}
              summary={summary}
              compared={compared.includes(summary.id)}
              onCompare={(on) => choose(on ? [...compared, summary.id] : compared.filter((id) => id !== summary.id))}
              {...props}
            />
          ))}
        </ul>
      </section>
      {compared.length > 0 && <Comparison ids={compared.toReversed()} {...props} />}
    </>
  );
}
