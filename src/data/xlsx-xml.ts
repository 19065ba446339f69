/**
 * Checks a workbook's XML for what the library would spend endless time or memory on, such as one stray cell in a far corner.
 * A worker is no substitute, because in Chromium one that fills its heap ends the whole tab.
 */

const ROW_OR_CELL = /<(?:[^\s<>:]*:)?(row|c)(?=[\s/>])/g;
const TOKEN =
  /<!--.*?(?:-->|$)|<!\[CDATA\[.*?(?:\]\]>|$)|<\?.*?(?:\?>|$)|(<(?:[^>"']+|"[^"]*"|'[^']*'|["'])*>?)|[^<]+/gs;
const MAX_TAG_CHARACTERS = 2 ** 16;
/** Excel's cells hold 32,767. */
const MAX_TEXT_CHARACTERS = 2 ** 20;
const ATTRIBUTE = /\s+([\w:.-]+)\s*=\s*(?:"([^"<]*)"|'([^'<]*)')/y;
const TAG_END = /\s*(\/?)>/y;
const ADDRESS = /^([A-Z]{0,3})(\d{1,7})$/;

/** The library reads an unfinished token again with each chunk, and shrinks its chunks when that is slow, down to none. */
export function checkTokens(xml: string): void {
  for (const [token, tag] of xml.matchAll(TOKEN))
    if (token.length > (tag ? MAX_TAG_CHARACTERS : MAX_TEXT_CHARACTERS)) throw new Error('a tag or a text is too long');
}

/** The library fills in every row and cell up to the farthest address. 0 for XML that is no sheet. */
export function cellsIn(xml: string): number {
  if (!xml.includes('sheetData')) return 0;
  let [rows, filledRows, columns] = [0, 0, 0];
  for (const { 0: opening, 1: tag, index } of xml.matchAll(ROW_OR_CELL)) {
    let [at, column] = [index + opening.length, 0];
    if (tag === 'row') rows++;
    ATTRIBUTE.lastIndex = at;
    for (let match = ATTRIBUTE.exec(xml); match; match = ATTRIBUTE.exec(xml)) {
      at = ATTRIBUTE.lastIndex;
      if (match[1] !== 'r' && !match[1].endsWith(':r')) continue;
      const [, letters, digits] = ADDRESS.exec(match[2] ?? match[3]) ?? [];
      if (digits === undefined) throw new Error('a cell has a wrong address');
      rows = Math.max(rows, Number(digits));
      column = Math.max(
        column,
        [...letters].reduce((sum, letter) => 26 * sum + letter.charCodeAt(0) - 64, 0),
      );
    }
    TAG_END.lastIndex = at;
    const end = TAG_END.exec(xml);
    if (!end) throw new Error('a row or a cell is not valid XML');
    // A cell that only has a style widens nothing.
    if (tag === 'c' && end[1] === '') [filledRows, columns] = [rows, Math.max(columns, column)];
  }
  return Math.max(rows, filledRows * columns);
}
