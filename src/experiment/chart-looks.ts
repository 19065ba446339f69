/** What tells a chart's lines apart without colour. A look is a line's number. */
import { symbol, symbolCircle, symbolDiamond, symbolSquare, symbolStar, symbolTriangle } from 'd3-shape';

const MARKERS = [symbolCircle, symbolSquare, symbolTriangle, symbolDiamond, symbolStar];
const DASHES = ['none', '7 4', '2 4', '10 3 2 3'];
/** More markers than this would hide their line. */
export const MOST_MARKERS = 45;

export const markerFor = (look: number): string => symbol(MARKERS[look % MARKERS.length], 46)() ?? '';
export const dashesFor = (look: number): string => DASHES[look % DASHES.length];
