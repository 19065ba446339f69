/** The learning curve on uPlot. Dev and test differ in shape and line as well as in colour. */
import uPlot from 'uplot';
import 'uplot/dist/uPlot.min.css';
import type { EvalEvent } from '../../core/events';
import type { RunView } from '../../host/browser/run-view';

export type CurveData = Pick<RunView, 'steps' | 'evals' | 'config'>;

const HEIGHT = 280;
const WHOLE_STEPS = [1, 10, 100, 1e3, 1e4, 1e5, 1e6].flatMap((power) => [power, 2 * power, 5 * power]);
/** In CSS pixels. The splits are nudged apart, since they are often evaluated at the same step. */
const MARK = 4;
const STYLES = {
  dev: { nudge: -5, dash: [], round: true },
  test: { nudge: 5, dash: [5, 5], round: false },
};

function drawSplit(plot: uPlot, evals: readonly EvalEvent[], split: keyof typeof STYLES, colour: string): void {
  const { ctx } = plot;
  const { nudge, dash, round } = STYLES[split];
  const mark = MARK * uPlot.pxRatio;
  const yOf = (value: number): number => plot.valToPos(value, 'y', true);
  const points = evals
    .filter((event) => event.split === split)
    .map(({ step, success, interval }) => ({
      x: plot.valToPos(step, 'x', true) + nudge * uPlot.pxRatio,
      y: yOf(success),
      ends: interval.map(yOf),
    }));

  const [line, whiskers, marks] = [new Path2D(), new Path2D(), new Path2D()];
  for (const { x, y, ends } of points) {
    line.lineTo(x, y);
    whiskers.rect(x, ends[0], 0, ends[1] - ends[0]);
    for (const end of ends) whiskers.rect(x - mark, end, 2 * mark, 0);
    marks.roundRect(x - mark, y - mark, 2 * mark, 2 * mark, round ? mark : 0);
  }
  ctx.save();
  ctx.strokeStyle = colour;
  ctx.fillStyle = colour;
  ctx.lineWidth = uPlot.pxRatio;
  ctx.stroke(whiskers);
  ctx.fill(marks);
  ctx.lineWidth = 2 * uPlot.pxRatio;
  ctx.setLineDash(dash.map((length) => length * uPlot.pxRatio));
  ctx.stroke(line);
  ctx.restore();
}

/** Up to the run's last step, unless that is so far off that the curve would be squeezed against the axis. */
function stepRange({ steps, config }: CurveData): uPlot.Range.MinMax {
  const reached = steps.at(-1)?.step ?? 0;
  return [0, Math.max(1, Math.min(config.steps, 50 * Math.ceil((reached + 1) / 40)))];
}

function valueRange({ steps, evals }: CurveData): uPlot.Range.MinMax {
  const values = [...steps.map(({ metrics }) => metrics.reward), ...evals.map(({ interval }) => interval[1])];
  const finite = values.filter(Number.isFinite);
  const [low, high] = [finite.reduce((a, b) => Math.min(a, b), 0), finite.reduce((a, b) => Math.max(a, b), 0.1)];
  return [Math.floor(10 * low) / 10, Math.ceil(10 * high) / 10];
}

/** Follows its container's width and the colour scheme until it is disposed of. */
export class Chart {
  private readonly plot: uPlot;
  private readonly resizes: ResizeObserver;
  private readonly scheme = matchMedia('(prefers-color-scheme: dark)');
  private readonly redraw = (): void => this.plot.redraw();

  constructor(
    container: HTMLElement,
    private data: CurveData,
  ) {
    const colour = (name: string) => (): string => getComputedStyle(container).getPropertyValue(`--${name}`);
    const font = `12px ${getComputedStyle(container).fontFamily}`;
    const axis: uPlot.Axis = { font, labelFont: font, stroke: colour('muted'), ticks: { show: false } };
    const drawEvals = (plot: uPlot): void => {
      for (const split of ['dev', 'test'] as const) drawSplit(plot, this.data.evals, split, colour(split)());
    };
    const options: uPlot.Options = {
      width: container.clientWidth,
      height: HEIGHT,
      padding: [12, 16, 0, 0],
      legend: { show: false },
      cursor: { show: false },
      scales: {
        x: { time: false, range: () => stepRange(this.data) },
        y: { range: () => valueRange(this.data) },
      },
      axes: [
        { ...axis, label: 'Step', labelSize: 16, size: 28, gap: 10, incrs: WHOLE_STEPS, grid: { show: false } },
        { ...axis, size: 44, gap: 14, grid: { stroke: colour('line'), width: 1 } },
      ],
      series: [{}, { stroke: colour('reward'), width: 1.5, points: { size: 4, fill: colour('reward') } }],
      hooks: { draw: [drawEvals] },
    };
    this.plot = new uPlot(options, this.columns(), container);
    this.resizes = new ResizeObserver(() => this.plot.setSize({ width: container.clientWidth, height: HEIGHT }));
    this.resizes.observe(container);
    this.scheme.addEventListener('change', this.redraw);
  }

  show(data: CurveData): void {
    this.data = data;
    this.plot.setData(this.columns());
  }

  dispose(): void {
    this.resizes.disconnect();
    this.scheme.removeEventListener('change', this.redraw);
    this.plot.destroy();
  }

  /** Step 0 has no reward. It is there so that uPlot has scales for the evaluations that come first. */
  private columns(): uPlot.AlignedData {
    const { steps } = this.data;
    return [
      [0, ...steps.map(({ step }) => step)],
      [null, ...steps.map(({ metrics }) => (Number.isFinite(metrics.reward) ? metrics.reward : null))],
    ];
  }
}
