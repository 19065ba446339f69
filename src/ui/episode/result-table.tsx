import type { JSX } from 'preact';
import type { ShownResult } from '../../core/query-result';
import { TableHead } from '../table-head';

/** A query's rows, as far as the model was shown them. */
export function ResultTable({ result: { columns, rows, count } }: { result: ShownResult }): JSX.Element {
  return (
    <>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <div class="scrolls" tabIndex={0}>
        <table class="result" aria-label="The query’s rows">
          <TableHead columns={columns} dir="auto" />
          <tbody>
            {rows.map((row, index) => (
              <tr key={index}>
                {row.map((cell, column) => (
                  <td key={column} dir="auto">
                    {cell}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <div class="hint">{count}</div>
    </>
  );
}
