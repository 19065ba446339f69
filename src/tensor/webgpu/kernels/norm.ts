/** RMS norm, forward and backward. A unit is what is normed as one, a row or a head, and a few lanes share it. */
import type { Norm } from '../../kernels';
import type { Launch, Launcher } from '../launch';
import type { RowMaker } from './projected';
import { type ArgsOf, acrossLanes, ELEMENT_COST, lanesFor, qkvWidth } from './wgsl';

const THREADS = 64;

interface NormLaunch extends Pick<Launch, 'name' | 'reads' | 'writes'> {
  /** A number that each quad adds to `extra`, a mean over the unit. */
  term: string;
  /** Statements about quad `i`. Where `normed` is false, `gains` and `scale` are 1. */
  body: string;
}

function launchNorm(launcher: Launcher, { x, gain, epsilon, heads }: Norm, launch: NormLaunch): void {
  const quads = (heads ? heads.size : gain.size) / 4;
  const units = x.size / 4 / quads;
  const lanes = lanesFor(quads, THREADS);
  const eachQuad = (statements: string): string => `
    for (var quad = thread % ${lanes}u; quad < quads; quad += ${lanes}u) {
      let i = unit * quads + quad;
      let gains = select(vec4f(1.0), gain[firstGain + quad], normed);
      ${statements}
    }`;
  launcher.launch({
    name: `${launch.name} ${lanes}`,
    threads: THREADS,
    groups: Math.ceil((units * lanes) / THREADS),
    cost: x.size * ELEMENT_COST,
    reads: { x: [x, 'vec4f'], gain: [gain, 'vec4f'], ...launch.reads },
    writes: launch.writes,
    integers: {
      quads,
      units,
      // A plain row counts as a single query head.
      heads: heads ? qkvWidth(heads) / heads.size : 1,
      firstKey: heads ? heads.query : 1,
      firstValue: heads ? heads.query + heads.keyValue : 1,
    },
    floats: { epsilon },
    code: () => `
      ${acrossLanes('sum', 'vec2f', lanes, 'x + y')}
      fn run(group: u32, thread: u32) {
        let unit = (group * THREADS + thread) / ${lanes}u;
        let quads = select(0u, u.quads, unit < u.units);
        let normed = unit % u.heads < u.firstValue;
        let firstGain = select(0u, quads, unit % u.heads >= u.firstKey);
        var sums = vec2f();
        ${eachQuad(`sums += vec2f(dot(x[i], x[i]), ${launch.term});`)}
        let means = sum(sums, thread) / f32(4u * u.quads);
        let scale = select(1.0, inverseSqrt(means.x + u.epsilon), normed);
        let extra = means.y;
        ${eachQuad(launch.body)}
      }`,
  });
}

export function rmsNorm(launcher: Launcher, args: ArgsOf<'rmsNorm'>): void {
  launchNorm(launcher, args, {
    name: 'rmsNorm',
    reads: {},
    writes: { out: [args.out, 'vec4f'] },
    term: '0.0',
    body: 'out[i] = x[i] * scale * gains;',
  });
}

/** `rmsNorm` of whole rows. */
export function normedRows({ x, gain, epsilon }: Norm): RowMaker {
  return {
    name: 'rmsNorm',
    reads: { x: [x, 'vec4f'], gain: [gain, 'vec4f'] },
    floats: { epsilon },
    helpers: (threads) => acrossLanes('sum', 'f32', threads, 'x + y'),
    prepare: `
      let start = row * u.quads;
      var squares = 0.0;
      for (var i = start + thread; i < start + u.quads; i += THREADS) { squares += dot(x[i], x[i]); }
      let factor = inverseSqrt(sum(squares, thread) / f32(4u * u.quads) + u.epsilon);`,
    value: 'x[start + quad] * factor * gain[quad]',
  };
}

export function rmsNormGrad(launcher: Launcher, args: ArgsOf<'rmsNormGrad'>): void {
  const { dy, dx, gainTerms } = args;
  launchNorm(launcher, args, {
    name: 'rmsNormGrad',
    reads: { dy: [dy, 'vec4f'] },
    writes: { dx: [dx, 'vec4f'], ...(gainTerms && { gainTerms: [gainTerms, 'vec4f'] }) },
    term: 'dot(dy[i] * gains, x[i])',
    body: `
      let unitX = select(vec4f(), x[i] * scale, normed);
      dx[i] = scale * (dy[i] * gains - unitX * (scale * extra));
      ${gainTerms ? 'gainTerms[i] = dy[i] * unitX;' : ''}`,
  });
}
