import { InputError } from '../core/errors';

export interface Place {
  file: string;
  line: number;
  /** Counted from one in the enclosing list. It tells apart the rows of a file that is one long line. */
  row?: number;
}

export function errorAt({ file, line, row }: Place, problem: string): InputError {
  return new InputError(`${file}, line ${line}${row === undefined ? '' : ` (row ${row})`}: ${problem}`);
}
