import type { JSX } from 'preact';
import type { Skill } from '../../core/events';
import { counted } from '../format';

/** The run's library, which held-out tasks draw on. */
export function Skills({ skills }: { skills: readonly Skill[] }): JSX.Element {
  return (
    <details class="card">
      <summary>The skill library after this step: {counted(skills.length, 'function')}</summary>
      <p class="hint">
        Each is the latest version that the agent wrote, and that ran in an episode that passed. A held-out task is
        offered the one whose instructions are most like its own.
      </p>
      <ul class="side-by-side turns">
        {skills.map(({ name, code, instructions }) => (
          <li key={name} class="action">
            <p>{code}</p>
            <span class="hint">Ran for: {instructions.at(-1)}</span>
          </li>
        ))}
      </ul>
    </details>
  );
}
