import { InputError } from '../core/errors';

export interface Place {
  file: string;
  line: number;
  /** What `line` counts, in a file that has no lines. */
  unit?: 'row' | 'passage';
  column?: number;
  /** Counted from one in the enclosing list. */
  row?: number;
}

/** Beyond this a line number is not enough to find the spot: some files are one long line. */
const FAR_COLUMN = 200;

export function errorAt({ file, line, unit, column = 0, row }: Place, problem: string): InputError {
  const far = column > FAR_COLUMN ? `, column ${column}` : '';
  return new InputError(
    `${file}, ${unit ?? 'line'} ${line}${far}${row === undefined ? '' : ` (row ${row})`}: ${problem}`,
  );
}
