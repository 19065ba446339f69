/** All randomness comes from 32-bit keys derived from the run's seed, never from a generator that is shared. */

/** A bijection on 32-bit integers in which every input bit reaches every output bit. The kernels have the same. */
export function mix(value: number): number {
  let x = value;
  x = Math.imul(x ^ (x >>> 16), 0x7feb352d);
  x = Math.imul(x ^ (x >>> 15), 0x846ca68b);
  return (x ^ (x >>> 16)) >>> 0;
}

/** The key at a path below `seed`, as in `derive(seed, 'rollout', step, index)`. */
export function derive(seed: number, ...path: readonly (string | number)[]): number {
  let key = mix(seed);
  for (const part of path) {
    const text = String(part);
    for (let i = 0; i < text.length; i++) key = mix(key + text.charCodeAt(i) + 0x9e3779b9);
    key = mix(key ^ 0x85ebca6b);
  }
  return key;
}

/** A stream of uniform numbers in [0, 1). */
export function uniformStream(key: number): () => number {
  let counter = 0;
  return () => mix(key ^ mix(++counter)) / 2 ** 32;
}

export function shuffled<T>(items: readonly T[], key: number): T[] {
  const random = uniformStream(key);
  const result = [...items];
  for (let i = result.length - 1; i > 0; i--) {
    const j = Math.floor(random() * (i + 1));
    [result[i], result[j]] = [result[j], result[i]];
  }
  return result;
}

/** What every backend adds to a token's logit before it takes the largest. */
export function gumbelNoise(key: number, position: number, id: number): number {
  const v = ((mix(mix(key ^ mix(position)) ^ mix(id + 0x9e3779b9)) >>> 9) + 0.5) / 2 ** 23;
  return -Math.log(-Math.log(1 - v));
}
