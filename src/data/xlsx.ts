/** Excel workbooks. Every sheet with a header is read. */
import { zipSync } from 'fflate';
import readWorkbook, { type Sheet } from 'read-excel-file/universal';
import type { DataFile } from '../core/dataset';
import { InputError, isInputError, messageOf } from '../core/errors';
import type { ColumnMap } from './columns';
import { checkParts, unpackedMeter } from './limits';
import type { Place } from './place';
import { type Findings, type Line, type PlacedRow, someOf, valueAt } from './source';
import { columnsOf, type Header, headerOf, tableRows, unknownColumns, widthOf } from './table';
import { cellsIn, checkTokens } from './xlsx-xml';
import { unzip } from './zip';

const WITHOUT_CELLS = /^(customXml|docProps|xl\/(charts|drawings|externalLinks|pivotCache|theme))\//;

/** Excel shows 15 digits, and stores 0.3 as 0.29999999999999999. */
function asShown(stored: string): string {
  return /^-?\d+$/.test(stored) ? stored : String(Number(Number(stored).toPrecision(15)));
}

async function sheetsOf({ name, bytes }: DataFile): Promise<Sheet<string>[]> {
  try {
    const parts = await unzip(
      bytes,
      (path) => /\.xml(\.rels)?$/.test(path) && !WITHOUT_CELLS.test(path),
      unpackedMeter(name),
    );
    let cells = 0;
    const count = (more: number): void => {
      cells += more;
      checkParts(name, cells, 'cells, with the empty ones between them', 'Delete stray cells, or use a part of it.');
    };
    for (const part of parts.values()) {
      const xml = new TextDecoder().decode(part);
      checkTokens(xml);
      count(cellsIn(xml));
    }
    // The library gets only what was checked, since it trusts a zip's sizes and ignores its checksums.
    const sheets = await readWorkbook(zipSync(Object.fromEntries(parts), { level: 0 }).buffer as ArrayBuffer, {
      parseNumber: asShown,
    });
    // Many sheets may name one part, and many cells one text.
    const spend = unpackedMeter(name);
    cells = 0;
    for (const { data } of sheets) {
      for (const row of data) {
        count(row.length || 1);
        for (const cell of row) if (typeof cell === 'string') spend(cell.length);
      }
    }
    return sheets;
  } catch (error) {
    if (isInputError(error)) throw error;
    throw new InputError(`${name}: the workbook is cut off or damaged (${messageOf(error)}). Save it again.`);
  }
}

export async function xlsxRows(file: DataFile, map: ColumnMap, findings: Findings): Promise<PlacedRow[]> {
  const tables = (await sheetsOf(file)).flatMap(({ sheet, data }) => {
    const name = `${file.name}, sheet "${sheet}"`;
    const lines = data.flatMap((cells, index): Line[] => {
      if (cells.every((cell) => cell === null)) return [];
      const place: Place = { file: name, line: index + 1, unit: 'row' };
      return [{ cells: cells.map((cell) => String(valueAt(place, cell) ?? '')), place }];
    });
    const header = headerOf(lines, map);
    return header ? [{ name, data, lines, header }] : [];
  });
  // Tasks may have any columns, so the largest sheet says which. One that shares none holds something else, such as notes.
  const [main] = tables.toSorted((a, b) => b.lines.length * widthOf(b.header) - a.lines.length * widthOf(a.header));
  const isOther = (header: Header): boolean =>
    map.forTasks && !header.fields.some((field) => field && main.header.fields.includes(field));
  findings.columns = tables.flatMap(({ header }) => (isOther(header) ? [] : columnsOf(header)));
  if (tables.length > 0 && tables.every(({ header }) => header.known === 0)) throw unknownColumns(tables[0].header);
  return tables.flatMap(({ name, data, lines, header }) => {
    if (header.known === 0 || isOther(header)) {
      const wanted = map.forTasks ? 'as in the largest sheet' : '"question" or "text"';
      findings.notes.push(`${name}: not read, since no column is named ${wanted}.`);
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
