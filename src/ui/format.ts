/** Numbers and names as people read them. Stored events have `null` where a number was not finite. */

const MISSING = '–';

export function fixed(value: number | undefined, digits: number): string {
  return Number.isFinite(value) ? (value as number).toFixed(digits) : MISSING;
}

export function percent(share: number | undefined, digits = 0): string {
  return Number.isFinite(share) ? `${(100 * (share as number)).toFixed(digits)}%` : MISSING;
}

const MOST_DECIMALS = 6;

/** A percentage that reads 100% only if all passed, and 0% only if none did. */
export function score(share: number | undefined, digits = 0): string {
  const text = percent(share, digits);
  const shown = Number.parseFloat(text) / 100;
  const misleads = (shown === 0 || shown === 1) && shown !== share;
  return misleads && digits < MOST_DECIMALS ? score(share, digits + 1) : text;
}

/** For values of any size. */
export function significant(value: number | undefined): string {
  if (value === undefined || !Number.isFinite(value)) return MISSING;
  return value !== 0 && Math.abs(value) < 1e-4 ? value.toExponential(1) : String(Number(value.toPrecision(3)));
}

export function counted(count: number, noun: string): string {
  // The first `toLocaleString` of a page loads its locale data, and stalls it.
  return `${String(count).replace(/\B(?=(\d{3})+$)/g, ',')} ${noun}${count === 1 ? '' : 's'}`;
}

export function fileSize(bytes: number): string {
  return bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

/** Without the owner of a hub id, the prefix of a bundled model, or the path or hash of a folder. */
export function shortModelName(model: string): string {
  return /^local:(.*)-[0-9a-f]+$/.exec(model)?.[1] ?? model.replace(/^bundled:|^.*[/\\]/, '');
}

/** With a plus or a true minus. */
export function signed(value: number | undefined, digits: number): string {
  const text = fixed(value, digits);
  return Number(text) > 0 ? `+${text}` : Number(text) === 0 ? fixed(0, digits) : text.replace('-', '−');
}

/** A folder that was picked on the page, or the whole path of one that the command line trained on. */
export function isFromFolder(model: string): boolean {
  return /^(local:|[/\\]|[a-z]:[/\\])/i.test(model);
}

/** Whether using it may download it. */
export function isFromHub(model: string): boolean {
  return !model.startsWith('bundled:') && !isFromFolder(model);
}
