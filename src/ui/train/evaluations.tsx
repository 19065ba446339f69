import type { JSX } from 'preact';
import type { EvalEvent } from '../../core/events';
import { score } from '../format';
import { TableHead } from '../table-head';

/** The curve's held-out points, as numbers. */
export function Evaluations({ evals }: { evals: readonly EvalEvent[] }): JSX.Element {
  return (
    <details>
      <summary>Held-out success as a table</summary>
      <table class="evaluations">
        <TableHead columns={['Step', 'Split', 'Success', '95% interval', 'Tasks', 'Left out']} />
        <tbody>
          {evals.map(({ step, split, success, interval: [low, high], tasks, metrics }) => (
            <tr key={`${split} ${step}`}>
              <td>{step}</td>
              <td>{split}</td>
              <td>{score(success, 1)}</td>
              <td>
                {score(low)} to {score(high)}
              </td>
              <td>{tasks}</td>
              <td>{metrics.faults}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </details>
  );
}
