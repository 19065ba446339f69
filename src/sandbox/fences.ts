/** Finds the code in a model's turn. */

const JAVASCRIPT = /^(js|javascript|mjs|node|jsx|ts|typescript|)$/i;
/** Backticks and a language that end a line. Prose may come before them. */
const OPENING = /(?<!`)(`{3,})[ \t]*(?:([\w+-]+)[ \t]*)?\r?\n/g;
const AT_LINE_END = /```\w*[ \t]*$/gm;
/** A fence with its code on the same line. After a quote or a slash it may be part of a string or a comment. */
const ONE_LINE = /^[^`'"/\n]*```(?:(?:js|javascript) )?(.+?)(?:```.*)?$/m;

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
    const closing = new RegExp(`^[ \\t]*${match[1]}+|${match[1]}[ \\t]*$`, 'gm');
    closing.lastIndex = opening.lastIndex;
    const end = closing.exec(text);
    blocks.push({ language: match[2] ?? '', code: text.slice(opening.lastIndex, end?.index).trimEnd() });
    opening.lastIndex = end ? closing.lastIndex : text.length;
  }
  return blocks;
}
