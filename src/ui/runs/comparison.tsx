import type { JSX } from 'preact';
import type { Metric } from '../../experiment/curves';
import { acrossSeeds } from '../../experiment/curves';
import { Chart } from '../chart/chart';
import { nameAmong } from '../jobs';
import { Notice } from '../notice';
import { Select } from '../select';
import type { PageProps } from '../state/controller';
import { kept } from '../state/kept';
import { useKept } from '../state/use-kept';
import { useViews } from '../state/use-views';
import { TableHead } from '../table-head';
import { lastStepOf, type RunView } from '../workers/run-view';
import { download } from './download';
import { differences, familiesOf } from './families';

/** By their labels, with held-out success first. */
function metricsOf(runs: readonly RunView[]): Map<string, Metric> {
  const metrics = new Map<string, Metric>();
  const add = (metric: Metric): unknown => metrics.set(`${metric.split}: ${metric.name}`, metric);
  for (const { evals } of runs) for (const { split } of evals) add({ split, name: 'success' });
  for (const { steps, evals } of runs) {
    for (const name of ['reward', ...Object.keys(steps.at(-1)?.metrics ?? {})]) add({ split: 'train', name });
    for (const name of Object.keys(evals.findLast(({ split }) => split === 'dev')?.metrics ?? {}))
      add({ split: 'dev', name });
  }
  return metrics;
}

export function Comparison({ ids, ...props }: PageProps & { ids: readonly string[] }): JSX.Element | null {
  const { state, controller } = props;
  const { views, error } = useViews(ids, props);
  const [chosen, choose] = useKept(kept('runs/metric', ''));
  if (error) return <Notice kind="error">{error}</Notice>;
  if (views.length === 0) return null;

  const metrics = metricsOf(views);
  const label = metrics.has(chosen) ? chosen : [...metrics.keys()][0];
  const metric = metrics.get(label) as Metric;
  const nameOf = (id: string): string => nameAmong(state.runs, id);
  const families = familiesOf(views);
  const names = families.map(([first, ...others], index) => {
    const more = others.length > 0 ? ` and ${others.length} more ${others.length === 1 ? 'seed' : 'seeds'}` : '';
    return `${index + 1}. ${nameOf(first.id)}${more}`;
  });
  const rows = differences(families);
  const saveCsv = (): Promise<unknown> =>
    controller.onRuns(async () => {
      const named = Object.fromEntries(ids.map((id) => [id, nameOf(id)]));
      download(await controller.page.ask((manager) => manager.csv(named)), 'metrics', 'csv');
    });
  return (
    <section class="card stack" aria-labelledby="comparison">
      <div class="row spread">
        <h2 id="comparison">Compare</h2>
        <div class="row controls">
          <Select
            label="Metric"
            value={label}
            options={[...metrics.keys()].map((each) => [each, each])}
            onChange={choose}
          />
          <button type="button" onClick={saveCsv}>
            Metrics as CSV
          </button>
        </div>
      </div>
      <Chart
        title={label}
        series={families.map((family, look) => ({ name: names[look], points: acrossSeeds(family, metric), look }))}
        lastStep={Math.max(...views.map(lastStepOf))}
        shares={metric.name === 'success'}
        caption="Runs that differ only in their seed, and stand at the same step, are one line: their mean, in a band from the lowest to the highest. A single run’s band is its 95% interval."
      />
      {rows.length > 0 && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
        <section class="scrolls" tabIndex={0} aria-label="Where their settings differ">
          <table class="differences">
            <caption>Where their settings differ</caption>
            <TableHead columns={['Setting', ...names]} />
            <tbody>
              {rows.map(([path, values]) => (
                <tr key={path}>
                  <th scope="row">
                    <code>{path}</code>
                  </th>
                  {values.map((value, index) => (
                    <td key={index}>{value}</td>
                  ))}
                </tr>
              ))}
            </tbody>
          </table>
        </section>
      )}
    </section>
  );
}
