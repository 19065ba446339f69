/** A comparison's chart as a file of its own. Lines differ by marker and dashes as well as by colour. */
import { scaleLinear } from 'd3-scale';
import { area, line } from 'd3-shape';
import { countsText } from '../core/counts';
import { dashesFor, MOST_MARKERS, markerFor } from './chart-looks';
import type { Point } from './curves';
import { CHART_NOTE } from './notes';
import type { ComparisonReport } from './report';

const WIDTH = 760;
const PLOT = { left: 52, right: WIDTH - 20, top: 44, bottom: 340 };
const LEGEND = { top: PLOT.bottom + 68, rowHeight: 20 };
/** From Okabe and Ito's palette, without its green. */
const COLOURS = ['#0072b2', '#d55e00', '#222222', '#cc79a7', '#56b4e9', '#e69f00'];

function escaped(text: string): string {
  return text.replace(/[\p{Cc}\p{Cs}\uFFFE\uFFFF]/gu, ' ').replace(/[<>&"']/g, (sign) => `&#${sign.charCodeAt(0)};`);
}

function label(text: string, x: number, y: number, attributes = ''): string {
  return `<text x="${x.toFixed(1)}" y="${y.toFixed(1)}" dy="0.32em" ${attributes}>${escaped(text)}</text>`;
}

function clipped(text: string, most: number): string {
  const letters = [...text];
  return letters.length > most ? `${letters.slice(0, most - 1).join('')}…` : text;
}

function sourceOf(last: Point | undefined): string {
  return last?.counts ? `step ${last.step}: ${countsText(last.counts)}` : 'no results on dev';
}

export function svgOf({ title, lines, lastStep }: ComparisonReport): string {
  const x = scaleLinear([0, lastStep], [PLOT.left, PLOT.right]);
  const y = scaleLinear([0, 1], [PLOT.bottom, PLOT.top]);
  const across = ({ step }: Point): number => x(step);
  const edge =
    (side: number) =>
    ({ value, range }: Point): number =>
      y(range?.[side] ?? value);
  const colourOf = (look: number): string => COLOURS[look % COLOURS.length];
  const bands = lines.map(
    ({ points }, look) =>
      `<path d="${area(across, edge(0), edge(1))(points) ?? ''}" fill="${colourOf(look)}" opacity="0.14"/>`,
  );
  const series = lines.flatMap(({ name, points }, look) => {
    const row = LEGEND.top + look * LEGEND.rowHeight;
    const stroke = (path: string): string =>
      `<path d="${path}" fill="none" stroke="${colourOf(look)}" stroke-width="2.2" stroke-dasharray="${dashesFor(look)}"/>`;
    const marker = (left: number, top: number): string =>
      `<path d="${markerFor(look)}" transform="translate(${left.toFixed(1)},${top.toFixed(1)})" fill="${colourOf(look)}" stroke="#fff"/>`;
    return [
      stroke(line(across, ({ value }) => y(value))(points) ?? ''),
      ...(points.length <= MOST_MARKERS ? points.map(({ step, value }) => marker(x(step), y(value))) : []),
      stroke(`M${PLOT.left},${row}h44`),
      marker(PLOT.left + 22, row),
      label(`${clipped(name, 55)} (${sourceOf(points.at(-1))})`, PLOT.left + 54, row),
    ];
  });
  const height = LEGEND.top + lines.length * LEGEND.rowHeight;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${height}" viewBox="0 0 ${WIDTH} ${height}" role="img" font-family="system-ui, sans-serif" font-size="13" fill="#222">`,
    `<title>${escaped(title)}: dev success by step</title>`,
    '<rect width="100%" height="100%" fill="#fff"/>',
    label(clipped(title, 75), PLOT.left, 20, 'font-size="16" font-weight="600"'),
    ...y
      .ticks(5)
      .flatMap((tick) => [
        `<path d="M${PLOT.left},${y(tick).toFixed(1)}H${PLOT.right}" stroke="#ddd"/>`,
        label(`${Math.round(100 * tick)}%`, PLOT.left - 8, y(tick), 'text-anchor="end"'),
      ]),
    ...x
      .ticks(8)
      .filter(Number.isInteger)
      .map((tick) => label(tick === 0 ? 'step 0' : String(tick), x(tick), PLOT.bottom + 18, 'text-anchor="middle"')),
    label(CHART_NOTE, PLOT.left, PLOT.bottom + 44, 'font-size="10" fill="#555"'),
    ...bands,
    ...series,
    '</svg>\n',
  ].join('\n');
}
