import type { JSX } from 'preact';
import { ROOMS } from '../../envs/household/house';
import type { Moment } from '../../envs/household/replay';

const SIGNS = { missed: '✕', seen: '◇', delivered: '✓' };

export function FloorPlan({ moment: { agent, held, marks } }: { moment: Moment }): JSX.Element {
  return (
    <ul class="floor-plan" aria-label="The house">
      {ROOMS.map((room) => (
        <li key={room} style={{ gridArea: room }} aria-current={room === agent ? 'location' : undefined}>
          <span class="room">{room}</span>
          {room === agent && <strong>● agent{held && ` with ${held}`}</strong>}
          {marks
            .filter((mark) => mark.room === room)
            .map(({ text, kind }) => (
              <span key={text} class={kind}>
                {SIGNS[kind]} {text}
              </span>
            ))}
        </li>
      ))}
    </ul>
  );
}
