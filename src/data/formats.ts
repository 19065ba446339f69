/** Tells a file's format, by its content before its name, and loads only that format's reader. */
import type { DataFile } from '../core/dataset';
import { InputError } from '../core/errors';
import { ColumnMap } from './columns';
import { documentRows } from './documents';
import { isFields, type Value } from './json';
import { type Findings, jsonRows, type PlacedRow } from './source';
import { jsonTasks, STORED_TASKS } from './task-rows';
import { headOf, plainText, refuseStandIn, unpacked, withoutFence } from './text';

/** Opens JSON Lines that were made from another file. Their columns are mapped already. */
export const CONVERTED = '// Converted by Rehearse from ';

const JSON_START = /^\s*(\/\/[^\n]*\n\s*|\/\*(?:[^*]|\*(?!\/))*\*\/\s*)*(\[\s*)?\{\s*["/]/;

export interface Opened {
  rows: Iterable<PlacedRow>;
  /** Whether `readDataset` gives the same rows for the file as it is. */
  isPlainJson?: boolean;
  wasConverted?: boolean;
}

/** Of an array or a wrapper, its first row. */
function firstRow(value: Value | undefined): Value | undefined {
  if (Array.isArray(value)) return firstRow(value[0]);
  const lists = isFields(value) ? value.entries.filter(([name]) => /^(data|rows|items|records)$/i.test(name)) : [];
  return lists.length > 0 && Array.isArray(lists[0][1]) ? firstRow(lists[0][1]) : value;
}

function* mappedJson(name: string, text: string, map: ColumnMap, findings: Findings): Generator<PlacedRow> {
  for (const { value, place } of jsonRows(name, text)) {
    const first = findings.columns.length === 0 ? firstRow(value) : undefined;
    if (isFields(first)) {
      const names = map.entriesIn(first).map(([key]) => key);
      findings.columns = map.fieldsOf(names, false).map((field, index) => ({ name: names[index], field }));
    }
    yield { value: map.isEmpty ? value : map.rename(value), place };
  }
}

/** JSON shows by its syntax that it is cut off. In other text, the last character may be Windows-1252 or half of one. */
function wholeText(file: DataFile, text: string): string {
  if (!text.endsWith('\ufffd')) return text;
  if (/[^\0-\x7f]/.test(text.slice(0, -1)) || file.bytes.includes(0))
    throw new InputError(`${file.name}: the file is cut off in the middle of a character. Download or save it again.`);
  const bytes = new Uint8Array(file.bytes.length + 1).fill(0x0a);
  bytes.set(file.bytes);
  return plainText({ name: file.name, bytes });
}

function noTasksIn(name: string): InputError {
  return new InputError(`${name}: this is a document, and tasks are rows. Give a CSV, Excel, JSON or Parquet file.`);
}

async function openText(file: DataFile, extension: string, map: ColumnMap, findings: Findings): Promise<Opened> {
  const { name } = file;
  const text = plainText(file);
  const unfenced = withoutFence(text);
  const isMarkdown = /^(md|markdown|mdx)$/.test(extension);
  const isDocument = isMarkdown || /^(txt|text|rst)$/.test(extension);
  const isTable = /^(csv|tsv|tab)$/.test(extension);
  refuseStandIn(name, text, isDocument);
  findings.format = 'JSON';
  if (text.startsWith(STORED_TASKS)) {
    findings.format = text.slice(STORED_TASKS.length, text.indexOf('\n'));
    return { rows: jsonTasks(name, text, new ColumnMap('', false, true), findings), wasConverted: true };
  }
  if (text.startsWith(CONVERTED) && !map.forTasks) {
    findings.format = text.slice(CONVERTED.length, text.indexOf('\n'));
    return { rows: jsonRows(name, text), isPlainJson: true, wasConverted: true };
  }
  const json = map.forTasks
    ? { rows: jsonTasks(name, unfenced, map, findings) }
    : { rows: mappedJson(name, unfenced, map, findings), isPlainJson: map.isEmpty };
  const opensWithCode = isDocument && unfenced !== text && !text.trimEnd().endsWith('```');
  if (JSON_START.test(unfenced.slice(0, 2 ** 14)) && !opensWithCode) return json;
  if (!isDocument && !isTable && /^\s*([[{]|$)/.test(unfenced)) return json;

  const whole = wholeText(file, text);
  if (!isMarkdown) {
    const { csvRows, layoutOf } = await import('./csv');
    const table = withoutFence(whole);
    const layout = layoutOf(name, table, map);
    // Excel saves "Unicode Text" as a table named .txt. Prose may well have a line that says only "Question".
    const { known = 0, cells = [] } = layout?.header ?? {};
    const fits = isDocument ? known >= (map.forTasks ? 3 : 2) && cells.every((cell) => cell.length < 40) : known >= 1;
    if (layout && (isTable || fits)) return { rows: csvRows(table, layout, findings) };
  }
  if (!isDocument) return json;
  findings.format = isMarkdown ? 'Markdown' : 'Text';
  if (map.forTasks) throw noTasksIn(name);
  return { rows: documentRows(name, whole, isMarkdown) };
}

export async function open(packed: DataFile, map: ColumnMap, findings: Findings, legacy = false): Promise<Opened> {
  const file = unpacked(packed);
  const head = headOf(file);
  const extension = /\.(\w+)$/.exec(file.name.toLowerCase().replace(/\.gz$/, ''))?.[1] ?? '';
  if (head.startsWith('PAR1')) {
    findings.format = 'Parquet';
    return { rows: await (await import('./parquet')).parquetRows(file, map, findings, legacy) };
  }
  if (/^\s*%PDF-/.test(head)) {
    findings.format = 'PDF';
    if (map.forTasks) throw noTasksIn(file.name);
    return { rows: documentRows(file.name, await (await import('./pdf')).pdfText(file, findings.notes), false) };
  }
  // A zip archive lists its files at its end.
  const isWorkbook = (): boolean =>
    new TextDecoder().decode(file.bytes.subarray(-(2 ** 16))).includes('xl/workbook.xml');
  if (/^PK[^ -~]/.test(head) && (extension === 'xlsx' || isWorkbook())) {
    findings.format = 'Excel';
    return { rows: await (await import('./xlsx')).xlsxRows(file, map, findings) };
  }
  return openText(file, extension, map, findings);
}
