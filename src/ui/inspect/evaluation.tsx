import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Transcript } from '../../core/events';
import { Grade, Turns, taskText, Verdict } from '../episode/episode';
import { counted } from '../format';
import { Select } from '../select';

const PAGE_SIZE = 24;
const FILTERS: Record<string, (episode: Transcript) => boolean> = {
  All: () => true,
  Passed: ({ success }) => success,
  Failed: ({ success }) => !success,
};

interface Props {
  episodes: readonly Transcript[];
  onFork?(transcript: Transcript, turn: number): void;
}

/** One episode for each held-out task. */
export function Evaluation({ episodes, onFork }: Props): JSX.Element {
  const [filter, setFilter] = useState('All');
  const [limit, setLimit] = useState(PAGE_SIZE);
  const shown = episodes.filter(FILTERS[filter]);
  return (
    <div class="card stack">
      <div class="row spread">
        <h2>
          {episodes.filter(FILTERS.Passed).length} of {counted(episodes.length, 'task')} passed
        </h2>
        <div class="controls">
          <Select
            label="Show"
            value={filter}
            options={Object.keys(FILTERS).map((name) => [name, name])}
            onChange={setFilter}
          />
        </div>
      </div>
      <div>
        {shown.slice(0, limit).map((transcript) => (
          <details key={transcript.task} class="listed">
            <summary>
              <Verdict passed={transcript.success} /> <span dir="auto">{taskText(transcript)}</span>
            </summary>
            <div class="episode">
              <Turns transcript={transcript} onFork={onFork && ((turn) => onFork(transcript, turn))} />
              <Grade transcript={transcript} />
            </div>
          </details>
        ))}
      </div>
      {limit < shown.length && (
        <button type="button" onClick={() => setLimit(limit + PAGE_SIZE)}>
          Show more
        </button>
      )}
    </div>
  );
}
