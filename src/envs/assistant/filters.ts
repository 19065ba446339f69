/** What the APIs that search have in common. A filter that is left out lets everything through. */

export const SINCE = { type: 'date', about: 'Only from this day on.', optional: true } as const;
export const UNTIL = { type: 'date', about: 'Only up to this day, which counts too.', optional: true } as const;

/** Whether one of `texts` contains `query`, in any case. */
export function mentions(query: string | undefined, ...texts: string[]): boolean {
  return query === undefined || texts.some((text) => text.toLowerCase().includes(query.toLowerCase()));
}

export function equals<T>(wanted: T | undefined, value: T): boolean {
  return wanted === undefined || wanted === value;
}

export function within(date: string, since: string | undefined, until: string | undefined): boolean {
  return (since === undefined || date >= since) && (until === undefined || date <= until);
}

/** Each name once, in order, with how often it occurs. */
export function tally(names: readonly string[]): { name: string; count: number }[] {
  return [...new Set(names)].sort().map((name) => ({ name, count: names.filter((other) => other === name).length }));
}
