/**
 * State that outlives the view which shows it. Whatever a person typed, chose or waited for belongs here, and not in
 * `useState`. A name fixes the shape of its value, so a new shape needs a new name. Keys and tokens are never kept.
 */
import { parseJson } from '../../core/json';

/** `page` lasts until a reload, `tab` until the tab is closed, and `browser` is shared by all tabs for good. */
export type Scope = 'page' | 'tab' | 'browser';

export interface Kept<Value> {
  get(): Value;
  /** Returns whether the browser stored it. If not, it lasts until a reload. `undefined` brings the initial value back. */
  set(value: Value | undefined): boolean;
}

interface Format {
  read(text: string): unknown;
  write(value: unknown): string;
}

const PREFIX = 'rehearse/v1/';
const AS_JSON: Format = { read: parseJson, write: JSON.stringify };
const AS_TEXT: Format = { read: String, write: String };

/** Another tab may change a shared value, so that is held here only if the browser refused to store it. */
const memory: Record<Scope, Map<string, unknown>> = { page: new Map(), tab: new Map(), browser: new Map() };
const listeners = new Set<() => void>();

/** `undefined` where the browser refuses storage, or has no room. */
function withStorage<Result>(scope: Scope, use: (storage: Storage) => Result): Result | undefined {
  try {
    return scope === 'page' ? undefined : use(scope === 'tab' ? sessionStorage : localStorage);
  } catch {
    return undefined;
  }
}

function keptAs<Value>(format: Format, name: string, initial: Value, scope: Scope): Kept<Value> {
  const [key, held] = [PREFIX + name, memory[scope]];
  return {
    get(): Value {
      if (held.has(key)) return (held.get(key) ?? initial) as Value;
      const text = withStorage(scope, (storage) => storage.getItem(key));
      const value = typeof text === 'string' ? format.read(text) : undefined;
      if (scope !== 'browser') held.set(key, value);
      return (value ?? initial) as Value;
    },
    set(value): boolean {
      const stored = withStorage(scope, (storage) => {
        if (value === undefined) storage.removeItem(key);
        else storage.setItem(key, format.write(value));
        return true;
      });
      if (stored && scope === 'browser') held.delete(key);
      else held.set(key, value);
      for (const listener of listeners) listener();
      return stored ?? false;
    },
  };
}

/** A value that JSON can hold. All calls with one name and scope give the same state. */
export function kept<Value>(name: string, initial: Value, scope: Scope = 'tab'): Kept<Value> {
  return keptAs(AS_JSON, name, initial, scope);
}

/** Text that is stored as it is. */
export function keptText(name: string, scope: Scope): Kept<string | undefined> {
  return keptAs<string | undefined>(AS_TEXT, name, undefined, scope);
}

/** Drops this tab's values whose names begin with `start`. */
export function forget(start: string): void {
  const stored = withStorage('tab', (storage) => Object.keys(storage)) ?? [];
  for (const key of [...stored, ...memory.tab.keys(), ...memory.page.keys()].filter((each) =>
    each.startsWith(PREFIX + start),
  )) {
    memory.page.delete(key);
    kept(key.slice(PREFIX.length), undefined).set(undefined);
  }
}

/** Calls `listener` after every change that this tab makes, until the returned function is called. */
export function onKeptChange(listener: () => void): () => void {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}
