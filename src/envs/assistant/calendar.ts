/** The world's clock stands still. Dates are `YYYY-MM-DD`, which sorts as text. */
import type { Dice } from './dice';

export const TODAY = '2025-06-18';
export const THIS_YEAR = yearOf(TODAY);
/** Noon of today, in milliseconds. */
export const NOW = Date.parse(`${TODAY}T12:00:00Z`);

const DAY = 86_400_000;

export function yearOf(date: string): number {
  return Number(date.slice(0, 4));
}

/** Negative for the past. */
export function addDays(date: string, days: number): string {
  return new Date(Date.parse(date) + days * DAY).toISOString().slice(0, 10);
}

export function daysFromToday(days: number): string {
  return addDays(TODAY, days);
}

export function isDate(text: string): boolean {
  const time = Date.parse(text);
  return /^\d{4}-\d\d-\d\d$/.test(text) && Number.isFinite(time) && new Date(time).toISOString().startsWith(text);
}

/** A day before today, at most `days` ago. */
export function pastDate(dice: Dice, days: number): string {
  return daysFromToday(-dice.integer(1, days));
}

/** A day of `year` that is not in the future. */
export function dateIn(dice: Dice, year: number): string {
  const daysTo = (date: string): number => Math.floor((Date.parse(date) - Date.parse(TODAY)) / DAY);
  return daysFromToday(dice.integer(daysTo(`${year}-01-01`), Math.min(0, daysTo(`${year}-12-31`))));
}
