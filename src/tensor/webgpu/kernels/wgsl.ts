/** Pieces of WGSL that several kernels are written with. A quad is four numbers that lie side by side. */
import { type Format, GROUP, type Heads, type Kernels, type Quantised } from '../../kernels';
import { GROUP_BYTES } from '../../quantise';
import type { Launch, Launcher } from '../launch';

export type ArgsOf<Name extends keyof Kernels> = Parameters<Kernels[Name]>[0];

/** The cost of a number that is read, worked on once and written: memory is far slower than arithmetic. */
export const ELEMENT_COST = 100;

/** Stands for minus infinity, which a shader compiler may assume never occurs. */
export const LOWEST = '-1.0e37';

/** Statements written out for 0 up to `count`. Unlike a loop over an array, they surely stay in registers. */
export function unroll(count: number, statement: (index: number) => string): string {
  return Array.from({ length: count }, (_, index) => statement(index)).join('\n');
}

/** The same, as the arguments of a call. */
export function list(count: number, item: (index: number) => string): string {
  return Array.from({ length: count }, (_, index) => item(index)).join(', ');
}

export function qkvWidth({ query, keyValue, size }: Heads): number {
  return (query + 2 * keyValue) * size;
}

/** A model has one shape of heads, so it is compiled in. The text also serves to name the shader. */
export function headConstants({ query, keyValue, size }: Heads): string {
  return `const QUERY = ${query}u; const KEY_VALUE = ${keyValue}u; const QUADS = ${size / 4}u;`;
}

/** `fn widen(word: u32) -> vec2f`, for the packed formats. A quantised group starts with a pair of bf16. */
export function widen(format: Format): string {
  if (format === 'f32') return '';
  const pair = format === 'f16' ? 'unpack2x16float(word)' : 'bitcast<vec2f>(vec2u(word << 16u, word & 0xffff0000u))';
  return `fn widen(word: u32) -> vec2f { return ${pair}; }`;
}

/** Statements that return quad `at` of the words `name`. They use `widen`. */
export function quantisedQuad(name: string, format: Quantised): string {
  const quads = GROUP / 4;
  const codes =
    format === 'int8'
      ? `(vec4u(${name}[start + 1u + at % ${quads}u]) >> vec4u(0u, 8u, 16u, 24u)) & vec4u(255u)`
      : `(vec4u(${name}[start + 1u + at % ${quads}u / 2u] >> (at % 2u * 4u)) >> vec4u(0u, 8u, 16u, 24u)) & vec4u(15u)`;
  return `
    let start = at / ${quads}u * ${GROUP_BYTES[format] / 4}u;
    let levels = widen(${name}[start]);
    return levels.y + levels.x * vec4f(${codes});`;
}

/** How many threads share `items`: a power of two that leaves each at least four, up to `most`. */
export function lanesFor(items: number, most: number): number {
  let lanes = 1;
  while (lanes < most && lanes * 8 <= items) lanes *= 2;
  return lanes;
}

/**
 * `fn NAME(value, thread)`, which gives each run of `lanes` threads the combination of their values, always in the
 * same order. `combine` is an expression of `x` and `y`. All threads must call it, once. Two rounds of up to sixteen
 * need fewer barriers than halving does.
 */
export function acrossLanes(name: string, type: string, lanes: number, combine: string): string {
  const head = `fn ${name}(value: ${type}, thread: u32) -> ${type}`;
  if (lanes === 1) return `${head} { return value; }`;
  const fold = (count: number, step: number): string => `
    let first = thread - thread % ${count * step}u;
    var x = ${name}Values[first];
    for (var i = 1u; i < ${count}u; i++) {
      let y = ${name}Values[first + i * ${step}u];
      x = ${combine};
    }`;
  const firstRound = `if (thread % 16u == 0u) { ${fold(16, 1)} ${name}Values[thread] = x; } workgroupBarrier();`;
  return `
    var<workgroup> ${name}Values: array<${type}, THREADS>;
    ${head} {
      ${name}Values[thread] = value;
      workgroupBarrier();
      ${lanes > 16 ? firstRound + fold(lanes / 16, 16) : fold(lanes, 1)}
      return x;
    }`;
}

export interface ElementLaunch extends Omit<Launch, 'code' | 'threads' | 'groups' | 'cost'> {
  count: number;
  helpers?: string;
  /** Statements about element `i`. */
  body: string;
}

/** One thread for each of `count` elements. */
export function launchElements(launcher: Launcher, { count, helpers = '', body, ...rest }: ElementLaunch): void {
  const threads = 256;
  launcher.launch({
    ...rest,
    threads,
    groups: Math.ceil(count / threads),
    cost: count * ELEMENT_COST,
    integers: { ...rest.integers, count },
    code: () => `
      ${helpers}
      fn run(group: u32, thread: u32) {
        let i = group * THREADS + thread;
        if (i >= u.count) { return; }
        ${body}
      }`,
  });
}
