/** Plays episodes of one task side by side, on a plan of the house. */
import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { momentsOf } from '../../envs/household/replay';
import type { PictureProps } from '../episode/picture-props';
import { FloorPlan } from './floor-plan';
import './household.css';

const TURN_MS = 700;

export function HouseReplay({ episodes }: PictureProps): JSX.Element {
  const sides = episodes.map(({ title, transcript }) => ({ title, moments: momentsOf(transcript.messages) }));
  const last = Math.max(...sides.map(({ moments }) => moments.length - 1));
  // Until a turn is chosen it shows the latest, and so follows an episode that is still being played.
  const [chosen, choose] = useState<number>();
  const [playing, setPlaying] = useState(false);
  const turn = Math.min(chosen ?? last, last);
  const goTo = (wanted: number, play: boolean): void => {
    choose(wanted < last ? wanted : undefined);
    setPlaying(play && wanted < last);
  };
  useEffect(() => {
    if (!playing) return;
    const timer = setTimeout(() => goTo(turn + 1, true), TURN_MS);
    return () => clearTimeout(timer);
  }, [playing, turn]);

  return (
    <div class="house-replay stack">
      <div class="row">
        <button type="button" onClick={() => (playing ? goTo(turn, false) : goTo(turn < last ? turn : 0, true))}>
          {playing ? 'Stop watching' : 'Watch'}
        </button>
        <input
          type="range"
          aria-label="Turn to show"
          min={0}
          max={last}
          value={turn}
          onInput={(event) => goTo(event.currentTarget.valueAsNumber, false)}
        />
      </div>
      <div class={sides.length > 1 ? 'split even' : undefined}>
        {sides.map(({ title, moments }) => {
          const shown = Math.min(turn, moments.length - 1);
          const { move, reply } = moments[shown];
          return (
            <figure key={title}>
              <FloorPlan moment={moments[shown]} />
              <figcaption>
                <strong>{title}</strong>,{' '}
                {shown === 0 ? 'at the start' : `turn ${shown} of ${moments.length - 1}: ${move} → ${reply}`}
              </figcaption>
            </figure>
          );
        })}
      </div>
    </div>
  );
}
