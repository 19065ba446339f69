/** From runs to what a chart draws. */

import type { Point } from '../../experiment/curves';

export interface Series {
  name: string;
  points: Point[];
  /** Picks its colour, dashes and marker. */
  look: number;
  /** `faint` is a thin line alone, and `marks` are points with bars and no line. */
  kind?: 'faint' | 'marks';
}
