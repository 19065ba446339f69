import type { JSX } from 'preact';

/** A group's results: a full dot for a pass, a ring for a failure. */
export function Dots({ passed }: { passed: readonly boolean[] }): JSX.Element {
  return (
    <span class="dots">
      {passed.map((each, index) => (
        <i key={index} class={each ? 'passed' : 'failed'} />
      ))}
    </span>
  );
}
