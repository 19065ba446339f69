import { blocksIn, codeIn } from '../../sandbox/fences';

/** The code in a turn's Markdown fences, or the whole turn if it has none. Fences marked as Python come first. */
export function programIn(text: string): string {
  const blocks = blocksIn(text).filter(({ code }) => code !== '');
  const python = blocks.filter(({ language }) => /^(i?python3?|py)$/i.test(language));
  if (blocks.length === 0) return codeIn(text.replace(/```(python|py) /i, '```'));
  return (python.length > 0 ? python : blocks).map(({ code }) => code).join('\n');
}
