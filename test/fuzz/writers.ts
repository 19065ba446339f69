/** The least that makes a workbook or a PDF file, so that a test decides every byte in it. */
import { strToU8, zipSync } from 'fflate';

export const inlineCell = (address: string, text: string) =>
  `<c r="${address}" t="inlineStr"><is><t>${text.replace(/[&<_]/g, (mark) => (mark === '_' ? '_x005F_' : `&#${mark.charCodeAt(0)};`))}</t></is></c>`;

export const sheetRows = (rows: string[][]) =>
  rows
    .map(
      (cells, row) =>
        `<row r="${row + 1}">${cells.map((text, i) => inlineCell(`${'ABCD'[i]}${row + 1}`, text)).join('')}</row>`,
    )
    .join('');

export function workbook(rows: string, sharedString = '') {
  const relation = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships/worksheet';
  const parts = {
    'xl/workbook.xml': '<workbook><sheets><sheet name="One" sheetId="1" r:id="a"/></sheets></workbook>',
    'xl/_rels/workbook.xml.rels': `<Relationships><Relationship Id="a" Type="${relation}" Target="one.xml"/></Relationships>`,
    'xl/sharedStrings.xml': `<sst><si><t>${sharedString}</t></si></sst>`,
    'xl/one.xml': `<worksheet><sheetData>${rows}</sheetData></worksheet>`,
  };
  return zipSync(Object.fromEntries(Object.entries(parts).map(([path, xml]) => [path, strToU8(xml)])), { level: 0 });
}

export function pdf(content: Uint8Array, filter = '') {
  const objects = [
    '<< /Type /Catalog /Pages 2 0 R >>',
    '<< /Type /Pages /Kids [3 0 R] /Count 1 >>',
    '<< /Type /Page /Parent 2 0 R /MediaBox [0 0 9000 800] /Contents 5 0 R /Resources << /Font << /F 4 0 R >> >> >>',
    '<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>',
    `<< /Length ${content.length} ${filter} >>\nstream\n${Buffer.from(content).toString('latin1')}\nendstream`,
  ];
  let text = '%PDF-1.4\n';
  let table = 'xref\n0 6\n0000000000 65535 f \n';
  for (const [index, object] of objects.entries()) {
    table += `${String(text.length).padStart(10, '0')} 00000 n \n`;
    text += `${index + 1} 0 obj\n${object}\nendobj\n`;
  }
  return Buffer.from(`${text}${table}trailer\n<< /Size 6 /Root 1 0 R >>\nstartxref\n${text.length}\n%%EOF`, 'latin1');
}

export const pageOf = (words: string) => strToU8(`BT /F 12 Tf 10 700 Td (${words}) Tj ET`);
