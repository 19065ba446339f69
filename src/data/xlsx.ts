/** Excel workbooks. Every sheet with a header is read. */
import { unzipSync } from 'fflate';
import readWorkbook, { type Sheet } from 'read-excel-file/universal';
import type { DataFile } from '../core/dataset';
import { InputError, isInputError, messageOf } from '../core/errors';
import type { ColumnMap } from './columns';
import { MAX_BYTES, tooLarge } from './limits';
import { type Findings, type PlacedRow, someOf, valueAt } from './source';
import { columnsOf, headerOf, type Line, tableRows, unknownColumns } from './table';

/** Excel shows 15 digits, and stores 0.3 as 0.29999999999999999. */
function asShown(stored: string): string {
  return /^-?\d+$/.test(stored) ? stored : String(Number(Number(stored).toPrecision(15)));
}

async function sheetsOf({ name, bytes }: DataFile): Promise<Sheet<string>[]> {
  try {
    let size = 0;
    unzipSync(bytes, {
      filter({ originalSize }): boolean {
        size += originalSize;
        return false;
      },
    });
    if (size > MAX_BYTES) throw tooLarge(`${name}, when unpacked`);
    return await readWorkbook(new Uint8Array(bytes).buffer, { parseNumber: asShown });
  } catch (error) {
    if (isInputError(error)) throw error;
    throw new InputError(`${name}: the workbook is cut off or damaged (${messageOf(error)}). Save it again.`);
  }
}

export async function xlsxRows(file: DataFile, map: ColumnMap, findings: Findings): Promise<PlacedRow[]> {
  const tables = (await sheetsOf(file)).flatMap(({ sheet, data }) => {
    const name = `${file.name}, sheet "${sheet}"`;
    const lines = data.map(
      (cells, index): Line => ({
        cells: cells.map((cell) => String(valueAt(0, cell) ?? '')),
        place: { file: name, line: index + 1, unit: 'row' },
      }),
    );
    const header = headerOf(lines, map);
    return header ? [{ name, data, lines, header }] : [];
  });
  findings.columns = tables.flatMap(({ header }) => columnsOf(header));
  if (tables.length > 0 && tables.every(({ header }) => header.known === 0)) throw unknownColumns(tables[0].header);
  return tables.flatMap(({ name, data, lines, header }) => {
    if (header.known === 0) {
      findings.notes.push(`${name}: not read, since no column is named "question" or "text".`);
      return [];
    }
    const dated = data.flatMap((cells, row) =>
      cells.some((cell, column) => cell instanceof Date && header.fields[column]) ? row + 1 : [],
    );
    if (dated.length > 0)
      findings.notes.push(
        `${name}, row ${someOf(dated)}: a date was read as year-month-day. Format the cell as text to keep its spelling.`,
      );
    return [...tableRows(lines, header, findings.notes)];
  });
}
