/** Lines over steps. Each series differs by marker and dashes as well as by colour. */
import { scaleLinear } from 'd3-scale';
import { area, line } from 'd3-shape';
import type { JSX, RefObject } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { countsText } from '../../core/counts';
import { dashesFor, MOST_MARKERS, markerFor } from '../../experiment/chart-looks';
import type { Point } from '../../experiment/curves';
import { score, significant } from '../format';
import type { Series } from './series';

interface Props {
  title: string;
  series: readonly Series[];
  lastStep: number;
  /** Values from 0 to 1, shown as percentages. */
  shares?: boolean;
  caption?: string;
}

const MARGIN = { top: 12, right: 14, bottom: 26, left: 50 };
/** The style sheet has this many. */
const COLOURS = 5;

const classOf = ({ look, kind }: Series): string => `series look-${look % COLOURS} ${kind ?? ''}`;
const dashesOf = ({ look, kind }: Series): string => (kind ? 'none' : dashesFor(look));

function useWidth(element: RefObject<HTMLElement | null>): number {
  const [width, setWidth] = useState(320);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([{ contentRect }]) => setWidth(Math.max(200, contentRect.width)));
    if (element.current) observer.observe(element.current);
    return () => observer.disconnect();
  }, []);
  return width;
}

type Scale = (value: number) => number;

function Plot({ series, x, y }: { series: Series; x: Scale; y: Scale }): JSX.Element {
  const { points, kind, look } = series;
  const across = ({ step }: Point): number => x(step);
  const edge =
    (side: number) =>
    ({ value, range }: Point): number =>
      y(range?.[side] ?? value);
  const ranged = points.filter(({ range }) => range);
  const bars = kind === 'marks' || points.length === 1;
  return (
    <g class={classOf(series)} data-series={series.name}>
      {bars ? (
        <path
          class="stroke"
          d={ranged.map((point) => `M${across(point)},${edge(0)(point)}V${edge(1)(point)}`).join('')}
        />
      ) : (
        <>
          <path class="band" d={area(across, edge(0), edge(1))(ranged) ?? ''} />
          <path
            class="stroke"
            stroke-dasharray={dashesOf(series)}
            d={line(across, ({ value }) => y(value))(points) ?? ''}
          />
        </>
      )}
      {kind !== 'faint' &&
        points.length <= MOST_MARKERS &&
        points.map(({ step, value }) => (
          <path key={step} class="marker" d={markerFor(look)} transform={`translate(${x(step)},${y(value)})`} />
        ))}
    </g>
  );
}

function Key({ series }: { series: Series }): JSX.Element {
  return (
    <svg class={classOf(series)} viewBox="-15 -7 30 14" width="30" height="14" aria-hidden="true">
      {series.kind !== 'marks' && <path class="stroke" stroke-dasharray={dashesOf(series)} d="M-15,0H15" />}
      {series.kind !== 'faint' && <path class="marker" d={markerFor(series.look)} />}
    </svg>
  );
}

/** Series end at different steps, so a value in the legend names its own. */
function Source({ point }: { point?: Point }): JSX.Element | null {
  if (!point) return null;
  return (
    <small class="hint">
      at step {point.step}
      {point.counts && `, on ${countsText(point.counts)}`}
    </small>
  );
}

/** The legend has each series' latest value, or its value where the pointer is. */
export function Chart({ title, series, lastStep, shares, caption }: Props): JSX.Element {
  const frame = useRef<HTMLElement>(null);
  const width = useWidth(frame);
  const height = Math.round(Math.min(380, Math.max(210, 0.44 * width)));
  const [pointed, point] = useState<number>();
  const values = series.flatMap(({ points }) => points.flatMap(({ value, range }) => range ?? value));
  const [low, high] = [
    values.reduce((a, b) => Math.min(a, b), 0),
    values.reduce((a, b) => Math.max(a, b), shares ? 1 : 0),
  ];
  const x = scaleLinear([0, Math.max(1, lastStep)], [MARGIN.left, width - MARGIN.right]).clamp(true);
  const y = scaleLinear([low, high > low ? high : low + 1], [height - MARGIN.bottom, MARGIN.top]).nice(5);
  const show = shares ? score : significant;
  const reading = ({ points }: Series): Point | undefined => points.findLast(({ step }) => step <= (pointed ?? step));
  return (
    <figure ref={frame} class="chart">
      <svg
        viewBox={`0 0 ${width} ${height}`}
        role="img"
        aria-label={`${title}, by step`}
        onPointerMove={({ offsetX }) => point(Math.round(x.invert(offsetX)))}
        onPointerLeave={() => point(undefined)}
      >
        {y.ticks(5).map((tick) => (
          <g key={tick} transform={`translate(0,${y(tick)})`}>
            <path class="grid" d={`M${MARGIN.left},0H${width - MARGIN.right}`} />
            <text x={MARGIN.left - 8} dy="0.32em" text-anchor="end">
              {show(tick)}
            </text>
          </g>
        ))}
        {x
          .ticks(Math.ceil(width / 110))
          .filter(Number.isInteger)
          .map((tick) => (
            <text key={tick} x={x(tick)} y={height - 6} text-anchor={x(tick) > width - 30 ? 'end' : 'middle'}>
              {tick === 0 ? 'step 0' : tick}
            </text>
          ))}
        {pointed !== undefined && <path class="grid" d={`M${x(pointed)},${MARGIN.top}V${height - MARGIN.bottom}`} />}
        {series.map((each, index) => (
          <Plot key={index} series={each} x={x} y={y} />
        ))}
      </svg>
      <figcaption>
        <ul class="legend">
          {series.map((each, index) => (
            <li key={index}>
              <Key series={each} />
              <span>
                {each.name} <strong>{show(reading(each)?.value)}</strong> <Source point={reading(each)} />
              </span>
            </li>
          ))}
        </ul>
        {caption && <p class="hint">{caption}</p>}
      </figcaption>
    </figure>
  );
}
