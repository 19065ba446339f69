/** What a user's file imports, found without the bundler, and the words for an import that the sandbox cannot have. */
import { type AnyNode, parse } from 'acorn';
import { nodesIn } from '../parts';
import { compile, errorAt, type Source } from '../source';
import { readBundle } from './stored';

/** The sandbox provides it. */
export const LIBRARY = 'rehearse/env';
export const NEEDS_TRUST = 'If you trust this code, run it from the command line with --trust.';

/** Those that may be named without `node:`. A browser has no such list. */
const NODE_MODULES = `assert async_hooks buffer child_process cluster console constants crypto dgram diagnostics_channel
  dns domain events fs http http2 https inspector module net os path perf_hooks process punycode querystring readline repl
  stream string_decoder sys timers tls trace_events tty url util v8 vm wasi worker_threads zlib`.split(/\s+/);

/** Why `name` cannot be imported, if it is one of Node's modules. */
export function nodeRefusal(name: string): string | undefined {
  if (!name.startsWith('node:') && !NODE_MODULES.includes(name.split('/')[0])) return undefined;
  return `It is one of Node's modules, and the sandbox has none. ${NEEDS_TRUST}`;
}

function requiredBy(node: AnyNode): unknown {
  if (node.type !== 'CallExpression' || node.callee.type !== 'Identifier' || node.callee.name !== 'require') return;
  const [first] = node.arguments;
  if (first?.type === 'TemplateLiteral') return first.expressions.length === 0 && first.quasis[0].value.cooked;
  return first?.type === 'Literal' && first.value;
}

/** In order, without the library and types. A bundle has none left, and a file that cannot be parsed fails when it loads. */
export async function importsOf(source: Source): Promise<{ name: string; line: number }[]> {
  if (readBundle(source.text)) return [];
  const nodes = await compile(source)
    .then((script) => nodesIn(parse(script, { ecmaVersion: 'latest', locations: true })))
    .catch(() => []);
  // A file that declares its own `require` means that one.
  if (nodes.some((node) => 'id' in node && node.id?.type === 'Identifier' && node.id.name === 'require')) return [];
  return nodes
    .sort((a, b) => a.start - b.start)
    .flatMap((node) => {
      const name = requiredBy(node);
      return typeof name === 'string' && name !== LIBRARY ? [{ name, line: node.loc?.start.line ?? 1 }] : [];
    });
}

/** For a file that came without its folder. */
export async function refuseImports(source: Source, remedy: string): Promise<void> {
  const [first] = await importsOf(source);
  if (first)
    throw errorAt(source, first.line, `"${first.name}" cannot be imported. ${nodeRefusal(first.name) ?? remedy}`);
}
