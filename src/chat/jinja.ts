/** Runs a chat template as transformers does, but on a fixed date. */
import { Template } from '@huggingface/jinja';
import { InputError, messageOf } from '../core/errors';
import type { TemplateSource } from './files';

export type Render = (variables: Record<string, unknown>) => string;

export function compile({ file, text }: TemplateSource): Render {
  let template: Template;
  try {
    template = new Template(text.replace(/\r\n?/g, '\n'));
  } catch (error) {
    throw new InputError(
      `${file}: the chat template cannot be read (${messageOf(error)}). Mend it, or set chat.format=plain.`,
    );
  }
  redirect(template.parsed);
  return (variables) => {
    try {
      return template.render({ ...variables, ...REPLACEMENTS });
    } catch (error) {
      throw new InputError(
        `${file}: the chat template refuses this conversation (${messageOf(error)}). ` +
          'Change the messages, or set chat.format=plain.',
      );
    }
  };
}

/** 26 July 2024, the date that Llama's template falls back on. A real clock would change the prompt each day. */
export const DATE: Record<string, string> = {
  ...{ Y: '2024', y: '24', m: '07', '-m': '7', B: 'July', b: 'Jul', d: '26', '-d': '26', A: 'Friday', a: 'Fri' },
  ...{ H: '00', I: '12', M: '00', S: '00', p: 'AM', F: '2024-07-26', '%': '%' },
};

const PYTHON_SPACE =
  ' \t\n\v\f\r\x1c\x1d\x1e\x1f\x85\xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u2028\u2029\u202f\u205f\u3000';

function lstrip(text = '', chars = PYTHON_SPACE): string {
  let start = 0;
  while (start < text.length && chars.includes(text[start])) start++;
  return text.slice(start);
}

function rstrip(text = '', chars = PYTHON_SPACE): string {
  let end = text.length;
  while (end > 0 && chars.includes(text[end - 1])) end--;
  return text.slice(0, end);
}

/** The library reads the clock, ignores the argument of `strip('\n')`, and trims JavaScript's set of spaces. */
const REPLACEMENTS = {
  $strftime_now: (format: string): string => format.replace(/%(-?.)/g, (whole, code: string) => DATE[code] ?? whole),
  $strip: (text?: string, chars?: string): string => lstrip(rstrip(text, chars), chars),
  $lstrip: lstrip,
  $rstrip: rstrip,
};

interface SyntaxNode {
  type?: string;
  value?: unknown;
  callee?: SyntaxNode;
  args?: SyntaxNode[];
  object?: SyntaxNode;
  property?: SyntaxNode;
  operand?: SyntaxNode;
  filter?: SyntaxNode;
}

/** Points the syntax tree at `REPLACEMENTS`, since the library lets no built-in be overridden. */
function redirect(tree: unknown): void {
  if (typeof tree !== 'object' || tree === null) return;
  for (const child of tree instanceof Map ? tree.values() : Object.values(tree)) redirect(child);
  const node: SyntaxNode = tree;
  const becomeCall = (name: string, args: unknown[]): void => {
    Object.assign(node, { type: 'CallExpression', callee: { type: 'Identifier', value: name }, args });
  };
  const method = String(node.callee?.property?.value);
  if (node.type === 'Identifier' && node.value === 'strftime_now') node.value = '$strftime_now';
  else if (node.type === 'FilterExpression' && node.filter?.value === 'trim') becomeCall('$strip', [node.operand]);
  else if (/^[lr]?strip$/.test(method)) becomeCall(`$${method}`, [node.callee?.object, ...(node.args ?? [])]);
}
