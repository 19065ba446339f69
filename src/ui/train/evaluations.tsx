import type { JSX } from 'preact';
import type { EvalEvent } from '../../core/events';
import { percent } from '../format';
import { TableHead } from '../table-head';

/** The curve's held-out points, as numbers. */
export function Evaluations({ evals }: { evals: readonly EvalEvent[] }): JSX.Element {
  return (
    <details>
      <summary>Held-out success as a table</summary>
      <table class="evaluations">
        <TableHead columns={['Step', 'Split', 'Success', '95% interval', 'Tasks']} />
        <tbody>
          {evals.map(({ step, split, success, interval: [low, high], tasks }) => (
            <tr key={`${split} ${step}`}>
              <td>{step}</td>
              <td>{split}</td>
              <td>{percent(success, 1)}</td>
              <td>
                {percent(low)} to {percent(high)}
              </td>
              <td>{tasks}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </details>
  );
}
