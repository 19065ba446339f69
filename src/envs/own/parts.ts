/** Finds the line of a part of a user's definition, for a mistake that has no stack trace. */
import { type AnyNode, type ObjectExpression, parse } from 'acorn';
import { messageOf } from '../../core/errors';

/** A mistake in the part `key` of an object that has `keys`. */
export class PartError extends Error {
  constructor(
    message: string,
    readonly key: string,
    readonly keys: readonly string[],
  ) {
    super(message);
  }
}

/** Blames whatever `read` throws on `owner[key]`, unless it is already blamed on a part inside that. */
export function inPart<Result>(owner: object, key: string, read: () => Result): Result {
  try {
    return read();
  } catch (error) {
    throw error instanceof PartError ? error : new PartError(messageOf(error), key, Object.keys(owner));
  }
}

/** `root` and all the nodes below it. */
export function nodesIn(root: AnyNode): AnyNode[] {
  const parts: object[] = [root];
  for (const part of parts)
    for (const child of Object.values(part)) if (typeof child === 'object' && child !== null) parts.push(child);
  return parts.filter((part): part is AnyNode => 'type' in part);
}

/** None if it cannot be parsed: a trusted file may do what a script may not, such as declare `require`. */
export function nodesOfScript(script: string): AnyNode[] {
  try {
    return nodesIn(parse(script, { ecmaVersion: 'latest', allowImportExportEverywhere: true }));
  } catch {
    return [];
  }
}

function startsByKey({ properties }: ObjectExpression): Map<string, number> {
  const starts = new Map<string, number>();
  for (const property of properties) {
    if (property.type !== 'Property' || property.computed) continue;
    const { key, start } = property;
    if (key.type === 'Identifier') starts.set(key.name, start);
    if (key.type === 'Literal') starts.set(String(key.value), start);
  }
  return starts;
}

/** Of the object literals that have the key, it takes the one that shares the most keys with the part's owner. */
export function lineOfPart(script: string, { key, keys }: PartError): number | undefined {
  const shared = (starts: Map<string, number>): number => keys.filter((each) => starts.has(each)).length;
  const [best] = nodesOfScript(script)
    .filter((node) => node.type === 'ObjectExpression')
    .map(startsByKey)
    .filter((starts) => starts.has(key))
    .sort((a, b) => shared(b) - shared(a) || a.size - b.size);
  return best && script.slice(0, best.get(key)).split('\n').length;
}
