import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Note } from '../../core/environment';
import { counted } from '../format';
import { Notice } from '../notice';
import type { PageProps } from '../state/controller';
import type { SqlPreview } from '../workers/sql-preview';
import { TableChoice } from './table-choice';
import { usePreview } from './use-preview';

/** A file may have thousands of questions that are left out. */
const DETAILS_AT_ONCE = 50;

function LeftOut({ note: { text, details } }: { note: Note }): JSX.Element {
  const [most, setMost] = useState(DETAILS_AT_ONCE);
  return (
    <details class="changes">
      <summary>{text}</summary>
      <ul>
        {details.slice(0, most).map((detail, index) => (
          <li key={index} dir="auto">
            {detail}
          </li>
        ))}
      </ul>
      {details.length > most && (
        <button type="button" onClick={() => setMost(details.length)}>
          Show {counted(details.length - most, 'more line')}
        </button>
      )}
    </details>
  );
}

function inWords({ databases, splits, error }: SqlPreview): string {
  if (error) return '';
  if (databases.length === 0) return 'Now add the SQLite file that the questions are about.';
  if (!splits) return 'Now add a file of questions, with a gold query each.';
  const { train, dev, test } = splits;
  return `${counted(train + dev + test, 'usable question')}: ${train} in train, ${dev} in dev and ${test} in test.`;
}

export function DatabasePreview({ state: { draft, hide }, controller }: PageProps): JSX.Element {
  const { value: preview, error: failure, fresh } = usePreview(draft);
  const error = failure ?? preview?.error;
  const { 'env.tables': chosen = '', ...others } = draft.settings;
  return (
    <section class="stack" aria-label="Preview" aria-busy={!fresh}>
      {preview && preview.databases.length > 0 && (
        <TableChoice
          databases={preview.databases}
          value={chosen}
          disabled={hide.includes('settings') || hide.includes('env.tables')}
          onChange={(tables) => controller.edit({ settings: tables ? { ...others, 'env.tables': tables } : others })}
        />
      )}
      <output>{fresh ? preview && inWords(preview) : 'Checking the databases and running the gold queries…'}</output>
      {fresh && error && <Notice kind="error">{error}</Notice>}
      {fresh && preview?.notes.map((note) => <LeftOut key={note.text} note={note} />)}
    </section>
  );
}
