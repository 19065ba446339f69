/** Finds the code in a model's turn. */

const JAVASCRIPT = /^(js|javascript|mjs|node|jsx|ts|typescript|)$/i;
/** Backticks and a language that end a line. Prose may come before them. */
const OPENING = /(?<!`)(`{3,})[ \t]*(?:([\w+-]+)[ \t]*)?\r?\n/g;
/** Backticks that start a line, or that end one. */
const CLOSING = /^[ \t]*(`{3,})|(?<!`)(`{3,})[ \t]*$/gm;
const AT_LINE_END = /```\w*[ \t]*$/gm;
/** A fence with its code on the same line. After a quote or a slash it may be part of a string or a comment. */
const ONE_LINE = /^[^`'"/\n\r\u2028\u2029]*```(?:(?:js|javascript) )?(.+?)(?:```.*)?$/m;

interface Block {
  language: string;
  code: string;
}

/**
 * The code in the text's Markdown fences, joined in order; or the whole text if it has none. A fence that is never
 * closed runs to the end. Fences of other languages, such as imagined output, count only where there is nothing else.
 */
export function codeIn(text: string): string {
  if (!text.includes('```')) return text;
  const blocks = blocksIn(text).filter((block) => block.code !== '');
  if (blocks.length === 0) {
    const rest = text.replace(AT_LINE_END, '');
    return (ONE_LINE.exec(rest)?.[1] ?? rest).trim();
  }
  const scripts = blocks.filter((block) => JAVASCRIPT.test(block.language));
  // The semicolon keeps a block that starts with a bracket from continuing the one before.
  return (scripts.length > 0 ? scripts : blocks).map((block) => block.code).join('\n;');
}

export function blocksIn(text: string): Block[] {
  const blocks: Block[] = [];
  const opening = new RegExp(OPENING);
  for (let match = opening.exec(text); match; match = opening.exec(text)) {
    const lineStart = text.lastIndexOf('\n', match.index) + 1;
    if (text.slice(lineStart, match.index).includes('```')) continue;
    const [end, next] = closingFence(text, opening.lastIndex, match[1].length);
    blocks.push({ language: match[2] ?? '', code: text.slice(opening.lastIndex, end).trimEnd() });
    opening.lastIndex = next;
  }
  return blocks;
}

/** Where the fence starts and ends. At the end of a line of code, backticks beyond `ticks` are the code's own. */
function closingFence(text: string, from: number, ticks: number): [start: number, end: number] {
  const closing = new RegExp(CLOSING);
  closing.lastIndex = from;
  for (let match = closing.exec(text); match; match = closing.exec(text)) {
    const spare = (match[1] ?? match[2]).length - ticks;
    if (spare >= 0) return [match.index + (match[1] ? 0 : spare), closing.lastIndex];
  }
  return [text.length, text.length];
}
