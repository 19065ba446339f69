/** Where a group's episodes took the same step, and the credit that each step got. */
import type { JSX } from 'preact';
import { type Trace, type Transcript, turnTexts } from '../../core/events';
import { Dots } from '../episode/dots';
import { signed } from '../format';
import { advantagesByTurn, type Box, layOut } from './graph-layout';

/** In rem. */
const [WIDTH, HEIGHT, GAP_X, GAP_Y] = [20, 6.6, 3, 0.7];
const leftOf = ({ column }: Box): number => column * (WIDTH + GAP_X);
const topOf = ({ row }: Box): number => row * (HEIGHT + GAP_Y);

function link(from: Box, to: Box): string {
  const [x, start, end] = [leftOf(to) - GAP_X, topOf(from) + HEIGHT / 2, topOf(to) + HEIGHT / 2];
  return `M${x},${start}C${x + GAP_X / 2},${start} ${x + GAP_X / 2},${end} ${x + GAP_X},${end}`;
}

export function Graph({ group }: { group: readonly (Transcript & { trace: Trace })[] }): JSX.Element {
  const boxes = layOut(group.map(({ trace }) => trace));
  const [width, height] = [Math.max(0, ...boxes.map(leftOf)) + WIDTH, Math.max(0, ...boxes.map(topOf)) + HEIGHT];
  const step = (box: Box, index: number): JSX.Element => {
    const members = box.episodes.map((episode) => group[episode]);
    const values = [...new Set(members.map(({ trace }) => signed(advantagesByTurn(trace)[box.column], 2)))];
    const tone = (value: string): string | undefined =>
      value.startsWith('+') ? 'passed' : value.startsWith('−') ? 'failed' : undefined;
    const action = turnTexts(members[0])[box.column];
    const place = { left: `${leftOf(box)}rem`, top: `${topOf(box)}rem`, width: `${WIDTH}rem`, height: `${HEIGHT}rem` };
    return (
      <li key={index} style={place}>
        <div class="row spread">
          <Dots passed={members.map(({ success }) => success)} />
          <span class="visually-hidden">
            Turn {box.column + 1} of episodes {box.episodes.map((episode) => episode + 1).join(', ')}. Advantage:
          </span>
          <span class="row">
            {values.slice(0, 3).map((value) => (
              <strong key={value} class={tone(value)}>
                {value}
              </strong>
            ))}
          </span>
        </div>
        <p title={action}>{action}</p>
      </li>
    );
  };
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <section class="scrolls" tabIndex={0} aria-label="The group as a graph">
      <div class="graph" style={{ width: `${width}rem`, height: `${height}rem` }}>
        <svg viewBox={`0 0 ${width} ${height}`} aria-hidden="true">
          <path d={boxes.flatMap((box) => box.from.map((parent) => link(parent, box))).join('')} />
        </svg>
        <ol>{boxes.map(step)}</ol>
      </div>
    </section>
  );
}
