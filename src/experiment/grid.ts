/** A grid of values, and the combinations that it gives a variant. */
import { InputError } from '../core/errors';
import { isJsonObject, type Json, type JsonObject, jsonAt, nestsBeyond } from '../core/json';

/** The values to try for each setting, by its dotted path. */
export type Axes = Map<string, Json[]>;

export interface Combination {
  /** Its runs go by this name, as a variant's do. */
  name: string;
  /** By dotted path. */
  values: JsonObject;
}

/** Of one variant. Each is checked and trained, so more is far more often a slip than a wish. */
const MAX_COMBINATIONS = 256;
/** Deeper than any setting. */
const MAX_DEPTH = 8;

function listsIn(grid: object, prefix: string): [path: string, list: unknown][] {
  return Object.entries(grid).flatMap(([key, inner]) =>
    isJsonObject(inner) && Object.keys(inner).length > 0 ? listsIn(inner, `${prefix}${key}.`) : [[prefix + key, inner]],
  );
}

/** A grid may be nested, as settings are, or have dotted paths. `place` is where it is, for messages. */
export function axesOf(grid: object | undefined, place: string): Axes {
  if (nestsBeyond(grid, MAX_DEPTH)) throw new InputError(`${place}: It is nested more deeply than any setting.`);
  const axes: Axes = new Map();
  for (const [path, list] of listsIn(grid ?? {}, '')) {
    const refusal = (remedy: string): InputError => new InputError(`${place}.${path}: ${remedy}.`);
    if (!Array.isArray(list) || list.length === 0) throw refusal('Give a list of the values to try, such as [4, 8]');
    if (new Set(list.map((value) => JSON.stringify(value))).size < list.length) throw refusal('Give each only once');
    if (axes.has(path)) throw refusal('It is there twice. Give one list');
    axes.set(path, list);
  }
  return axes;
}

/** A variant's own list replaces the shared one, and so does a value in its own settings. */
export function axesOfVariant(shared: Axes, own: Axes, settings: object, place: string): Axes {
  const isSet = (path: string): boolean => jsonAt(settings, path) !== undefined;
  const twice = [...own.keys()].find(isSet);
  if (twice) throw new InputError(`${place}: ${twice} is in both its settings and its grid. Leave one out.`);
  const axes = new Map([...[...shared].filter(([path]) => !isSet(path)), ...own]);
  const count = [...axes.values()].reduce((product, { length }) => product * length, 1);
  if (count <= MAX_COMBINATIONS) return axes;
  throw new InputError(
    `${place}: its grid has ${count} combinations, and the limit is ${MAX_COMBINATIONS}. Try fewer values.`,
  );
}

/** The paths are sorted, so that a name, and with it a folder, does not depend on their order in the file. */
export function combinationsOf(axes: Axes, variant?: string): Combination[] {
  let product: JsonObject[] = [{}];
  for (const [path, list] of [...axes].sort(([a], [b]) => (a < b ? -1 : 1)))
    product = product.flatMap((values) => list.map((value) => ({ ...values, [path]: value })));
  return product.map((values) => {
    const text = Object.entries(values)
      .map(([path, value]) => `${path}=${typeof value === 'string' ? value : JSON.stringify(value)}`)
      .join(', ');
    return { name: variant === undefined ? text : `${variant} (${text})`, values };
  });
}
