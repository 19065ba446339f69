import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { countsText } from '../../core/counts';
import type { Transcript } from '../../core/events';
import { forkAt } from '../episode/episode';
import { Notice } from '../notice';
import { Select } from '../select';
import type { EpisodeSource } from '../state/episodes';
import { useAnswer } from '../state/use-answer';
import { countsAt, type EpisodesKey, type RunView } from '../workers/run-view';
import { Evaluation } from './evaluation';
import { Groups } from './groups';
import type { Colouring } from './tokens';

const itemOf = ({ step, split }: EpisodesKey): string => (split === 'train' ? `${step}` : `${step}/${split}`);
const nameOf = ({ step, split }: EpisodesKey): string =>
  split === 'train' ? `Step ${step}: training` : `Step ${step}: evaluation on ${split}`;

interface Props extends EpisodeSource {
  /** It has the transcripts of one step at least. */
  run: RunView;
  /** The step on show, as the address names it. */
  item: string;
  onChoose(item: string): void;
}

export function Steps({ run, item, onChoose, read, onFork: takeUp }: Props): JSX.Element {
  const keys = run.episodeKeys;
  // While the run goes on, the step being read must stay.
  const [opening] = useState(() => keys.findLast(({ split }) => split === 'train') ?? keys[keys.length - 1]);
  const [colouring, setColouring] = useState<Colouring>();
  const key = keys.find((each) => itemOf(each) === item) ?? opening;
  const { value: event, error } = useAnswer(itemOf(key), () => read(key));
  const go = (to?: EpisodesKey): void => to && onChoose(itemOf(to));
  const [earlier, later] = [-1, 1].map((way) => keys[keys.findIndex((each) => itemOf(each) === itemOf(key)) + way]);
  const fork = (transcript: Transcript, turn: number): void =>
    takeUp?.(forkAt(transcript, turn, { ...key, index: event?.episodes.indexOf(transcript) }));
  const onFork = takeUp && fork;
  const counts = countsAt(run, key);
  return (
    <>
      <div class="row spread">
        <h1>Open up a step</h1>
        <div class="row controls">
          <Select
            label="Step"
            value={itemOf(key)}
            options={keys.map((each) => [itemOf(each), nameOf(each)])}
            onChange={onChoose}
          />
          <div class="row">
            <button type="button" aria-disabled={!earlier} onClick={() => go(earlier)}>
              Earlier
            </button>
            <button type="button" aria-disabled={!later} onClick={() => go(later)}>
              Later
            </button>
          </div>
        </div>
      </div>
      {counts && <p class="hint">Its scores count {countsText(counts)}.</p>}
      {error && <Notice kind="error">{error}</Notice>}
      {event?.split === 'train' && (
        <Groups
          key={itemOf(key)}
          event={event}
          config={event.credit ?? run.config}
          colouring={colouring}
          onColouring={setColouring}
          onFork={onFork}
        />
      )}
      {event && event.split !== 'train' && <Evaluation key={itemOf(key)} episodes={event.episodes} onFork={onFork} />}
    </>
  );
}
