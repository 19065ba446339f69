import type { ComponentChildren, JSX } from 'preact';
import { CHART_NOTE, CLAIM_COLUMNS, CLAIM_NOTE, TABLE_NOTE } from '../../experiment/notes';
import type { ComparisonReport, Report } from '../../experiment/report';
import { Chart } from '../chart/chart';
import { Notice } from '../notice';
import { TableHead } from '../table-head';
import './experiment.css';

function Rows({ rows }: { rows: readonly string[][] }): JSX.Element {
  return (
    <>
      {rows.map(([heading, ...cells], row) => (
        <tr key={row}>
          <th scope="row">{heading}</th>
          {cells.map((cell, index) => (
            <td key={index}>{cell}</td>
          ))}
        </tr>
      ))}
    </>
  );
}

function Table({
  title,
  columns,
  children,
}: {
  title: string;
  columns: string[];
  children: ComponentChildren;
}): JSX.Element {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <section class="scrolls" tabIndex={0} aria-label={`${title}, as a table`}>
      <table>
        <TableHead columns={columns} />
        {children}
      </table>
    </section>
  );
}

function ComparisonTable({ title, columns, measures }: ComparisonReport): JSX.Element {
  return (
    <Table title={title} columns={columns.slice(1)}>
      {measures.map(({ name, rows }) => (
        <tbody key={name}>
          <tr>
            <th scope="rowgroup" colSpan={columns.length - 1}>
              <span>{name}</span>
            </th>
          </tr>
          <Rows rows={rows} />
        </tbody>
      ))}
    </Table>
  );
}

export function Experiment({ report, onClose }: { report: Report; onClose(): void }): JSX.Element {
  return (
    <section class="card stack experiment-results" aria-labelledby="experiment">
      <div class="row spread">
        <h2 id="experiment">{report.title}</h2>
        <button type="button" onClick={onClose}>
          Close
        </button>
      </div>
      <p class="hint">
        {report.progress} {TABLE_NOTE}
      </p>
      {report.failures.map((failure, index) => (
        <Notice key={index} kind="warning">
          Failed: {failure}
        </Notice>
      ))}
      {report.claims.length > 0 && (
        <div class="stack claims">
          <h3>Claims</h3>
          <p>{CLAIM_NOTE}</p>
          <Table title="Claims" columns={CLAIM_COLUMNS}>
            <tbody>
              <Rows rows={report.claims} />
            </tbody>
          </Table>
        </div>
      )}
      {report.comparisons.map((comparison, index) => (
        <div key={index} class="stack">
          <h3>{comparison.title}</h3>
          {comparison.note && <p>{comparison.note}</p>}
          <Chart
            title={`${comparison.title}: dev success`}
            series={comparison.lines.map((line, look) => ({ ...line, look }))}
            lastStep={comparison.lastStep}
            shares
            caption={CHART_NOTE}
          />
          <ComparisonTable {...comparison} />
        </div>
      ))}
    </section>
  );
}
