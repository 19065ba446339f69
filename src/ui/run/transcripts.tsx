import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { EpisodesEvent } from '../../core/events';
import type { EpisodesKey, RunView } from '../../host/browser/run-view';
import { counted } from '../format';
import { Notice } from '../notice';
import { useAnswer } from '../state/use-answer';
import { Episode } from './episode';

const PAGE_SIZE = 16;

interface Props {
  run: RunView;
  read(key: EpisodesKey): Promise<EpisodesEvent | undefined>;
}

function nameOf({ step, split }: EpisodesKey): string {
  return split === 'train' ? `Step ${step}: training` : `Step ${step}: evaluation on ${split}`;
}

function EpisodeList({ event: { episodes }, onOpen }: { event: EpisodesEvent; onOpen(): void }): JSX.Element {
  const [limit, setLimit] = useState(PAGE_SIZE);
  const showMore = (): void => {
    onOpen();
    setLimit(limit + PAGE_SIZE);
  };
  return (
    <>
      <p class="hint">
        {episodes.filter(({ success }) => success).length} of {counted(episodes.length, 'episode')} passed.
      </p>
      <div>
        {episodes.slice(0, limit).map((transcript, index) => (
          <Episode key={index} transcript={transcript} onOpen={onOpen} />
        ))}
      </div>
      {limit < episodes.length && (
        <button type="button" onClick={showMore}>
          Show more
        </button>
      )}
    </>
  );
}

/** Follows the latest transcripts until the user picks a step or starts to read. Others are read when asked for. */
export function Transcripts({ run, read }: Props): JSX.Element {
  const [chosen, setChosen] = useState<EpisodesKey | EpisodesEvent>();
  const held = chosen && 'episodes' in chosen ? chosen : undefined;
  const { value: stored, error } = useAnswer(held ? undefined : chosen, read);
  const shown = chosen ? (held ?? stored) : run.latestEpisodes;
  return (
    <div class="card transcripts">
      <div class="run-head">
        <h3>
          <label for="transcripts-of">Transcripts</label>
        </h3>
        <select
          id="transcripts-of"
          value={chosen ? nameOf(chosen) : ''}
          onChange={({ currentTarget }) =>
            setChosen(run.episodeKeys.find((key) => nameOf(key) === currentTarget.value))
          }
        >
          <option value="">Latest{run.latestEpisodes && ` (${nameOf(run.latestEpisodes)})`}</option>
          {run.episodeKeys.toReversed().map((key) => (
            <option key={nameOf(key)}>{nameOf(key)}</option>
          ))}
        </select>
      </div>
      {error && <Notice kind="error">{error}</Notice>}
      {shown && <EpisodeList key={nameOf(shown)} event={shown} onOpen={() => setChosen(chosen ?? shown)} />}
      {!shown && !error && <p class="hint">Reading…</p>}
    </div>
  );
}
