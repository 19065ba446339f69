/** The text of a PDF file. */
// The newer built-ins that PDF.js uses and unpdf does not supply. Node 20 lacks them.
import 'core-js/modules/es.array-buffer.transfer-to-fixed-length.js';
import 'core-js/modules/es.iterator.constructor.js';
import 'core-js/modules/es.iterator.filter.js';
import 'core-js/modules/es.iterator.find.js';
import 'core-js/modules/es.iterator.some.js';
import 'core-js/modules/es.iterator.to-array.js';
import 'core-js/modules/es.set.intersection.v2.js';
import { extractText, getDocumentProxy, getResolvedPDFJS } from 'unpdf';
import type { DataFile } from '../core/dataset';
import { InputError, messageOf } from '../core/errors';
import { withoutStrayRejections } from './pdf-rejections';
import { checkStreams } from './pdf-streams';
import { someOf } from './source';

async function pagesOf({ name, bytes }: DataFile): Promise<string[]> {
  // Outside the `try`, since a reader that fails to load is no fault of the file.
  await getResolvedPDFJS();
  try {
    // PDF.js takes the bytes for its own, and would print its warnings among the command's output.
    const document = await getDocumentProxy(new Uint8Array(bytes), { verbosity: 0 });
    return (await extractText(document).finally(() => document.loadingTask.destroy())).text;
  } catch (error) {
    if ((error as Error).name === 'PasswordException')
      throw new InputError(`${name}: the PDF file needs a password. Save a copy without one.`);
    throw new InputError(`${name}: the PDF file is cut off or damaged (${messageOf(error)}). Save it again.`);
  }
}

export async function pdfText(file: DataFile, notes: string[]): Promise<string> {
  checkStreams(file);
  const pages = await withoutStrayRejections(() => pagesOf(file));
  const blank = pages.flatMap((page, index) => (page.trim() === '' ? index + 1 : []));
  if (blank.length === pages.length)
    throw new InputError(`${file.name}: no text can be read from the PDF file. If it is a scan, run OCR on it first.`);
  if (blank.length > 0) notes.push(`${file.name}, page ${someOf(blank)}: no text. A scanned page needs OCR.`);
  // Ligatures are how the letters were set, not what was written.
  return pages.join('\n').replace(/[\ufb00-\ufb06]/g, (ligature) => ligature.normalize('NFKC'));
}
