/** Cuts a document into passages, between sentences where it can, and never across a heading. */
import { composed } from './row';
import { type PlacedRow, rowAt } from './source';

const PASSAGE_WORDS = 100;
/** With the space after it. Two characters of Chinese or Japanese count as a word. */
const WORD =
  /(?:[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}]{1,2}(?<![。、])[。、！？」』]*|[^\s\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]{1,200}|\S)\s*/gu;
const SENTENCE_END = /([.!?]["'”’)\]]*\s+|[。！？][」』]?\s*|\n\s*\n\s*)$/;

interface Section {
  /** The parts of its title. */
  headings: (string | undefined)[];
  lines: string[];
}

/** Padding and indentation, which differ from one editor to the next, do not reach the passages. */
function plainSpace(space: string): string {
  return '\n'.repeat(Math.min(2, space.split('\n').length - 1)) || ' ';
}

function* cut(text: string): Generator<string> {
  let words: string[] = [];
  let sentences = 0;
  for (const [word] of composed(text).matchAll(WORD)) {
    if (words.length === PASSAGE_WORDS) {
      const end = sentences || words.length;
      yield words.slice(0, end).join('');
      [words, sentences] = [words.slice(end), 0];
    }
    words.push(word.replace(/\s+$/, plainSpace));
    if (SENTENCE_END.test(words[words.length - 1])) sentences = words.length;
  }
  if (words.length > 0) yield words.join('');
}

/** A section's title is the headings that it stands under, after the file's name unless one is of the first level. */
function sectionsOf(name: string, markdown: string): Section[] {
  const sections: Section[] = [{ headings: [name], lines: [] }];
  const headings: (string | undefined)[] = [name];
  let fence: string | undefined;
  let level = 0;
  const lines = markdown.split('\n');
  for (let index = 0; index < lines.length; index++) {
    const line = lines[index];
    const section = sections[sections.length - 1];
    const mark = /^\s*(`{3,}|~{3,})/.exec(line)?.[1];
    if (mark && !fence) fence = mark;
    else if (fence && mark?.startsWith(fence)) fence = undefined;
    const standsAlone = line.trim() !== '' && !mark && (lines[index - 1] ?? '').trim() === '';
    const underline = standsAlone ? /^(?:={2,}|-{2,})(?=\s*$)/.exec(lines[index + 1] ?? '')?.[0] : undefined;
    const [, hashes, heading] = /^ {0,3}(#{1,6})\s+(\S.*)$/.exec(line) ?? [];
    if (fence || !(hashes || underline)) {
      section.lines.push(line);
      continue;
    }
    const next = hashes?.length ?? (underline?.startsWith('=') ? 1 : 2);
    if (!hashes) index++;
    // A heading with nothing under it would be lost, unless it is in the next title.
    if (next <= level && section.lines.join('').trim() === '') section.lines.push(headings[level - 1] ?? '');
    level = next;
    headings.length = level;
    headings[level - 1] = (heading ?? line).trim().replace(/ #+$/, '');
    sections.push({ headings: [...headings], lines: [] });
  }
  const last = sections[sections.length - 1];
  if (level > 0 && last.lines.join('').trim() === '') last.lines.push(headings[level - 1] ?? '');
  return sections;
}

export function* documentRows(file: string, text: string, isMarkdown: boolean): Generator<PlacedRow> {
  const name = file.replace(/^.*[\\/]/, '').replace(/(\.\w+)?(\.gz)?$/i, '');
  let line = 0;
  for (const { headings, lines } of isMarkdown ? sectionsOf(name, text) : [{ headings: [name], lines: [text] }]) {
    for (const passage of cut(lines.join('\n'))) {
      yield rowAt({ file, line: ++line, unit: 'passage' }, [
        ['title', headings.filter(Boolean).join(' / ')],
        ['text', passage],
      ]);
    }
  }
}
