/** The types of `rehearse/env` as one file that needs no package, which `rehearse init` writes beside an environment. */
import { existsSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import ts from 'typescript';
import type { Plugin } from 'vite';
import { CHECKOUT } from './checkout.js';

const ENTRY = 'envs/author';
const HEADER = `// The types of rehearse/env, for your editor and tsc. To renew this file, take it from a new \`rehearse init\`.

// What the sandbox has beyond the language itself.
interface Console {
  log(...values: unknown[]): void;
  info(...values: unknown[]): void;
  warn(...values: unknown[]): void;
  error(...values: unknown[]): void;
  debug(...values: unknown[]): void;
}
declare var console: Console;
declare function structuredClone<Value>(value: Value): Value;
`;

const moduleName = (path: string): string => (path === ENTRY ? 'rehearse/env' : `rehearse/internal/${path}`);

/** Each source file becomes an ambient module. Those cannot import by a relative path, so each gets a name. */
function declarations(): string {
  const paths = new Set([ENTRY]);
  const modules: string[] = [];
  for (const path of paths) {
    const fileName = [`${path}.ts`, `${path}/index.ts`].find((file) => existsSync(join(CHECKOUT, 'src', file)));
    if (!fileName) throw new Error(`The types of rehearse/env need src/${path}, which is not TypeScript.`);
    const { outputText } = ts.transpileDeclaration(readFileSync(join(CHECKOUT, 'src', fileName), 'utf8'), {
      fileName,
      compilerOptions: { removeComments: path !== ENTRY, newLine: ts.NewLineKind.LineFeed },
    });
    const body = outputText
      .replace(/(?<=(?:from |import\()['"])\.[^'"]*/g, (relative) => {
        const imported = posix.join(posix.dirname(fileName), relative);
        paths.add(imported);
        return moduleName(imported);
      })
      .replace(/^(export )?declare /gm, '$1');
    modules.push(`declare module '${moduleName(path)}' {\n${body.trimEnd().replace(/^/gm, '    ')}\n}\n`);
  }
  return [HEADER, ...modules].join('\n');
}

export const envTypes: Plugin = {
  name: 'rehearse-env-types',
  transform: {
    filter: { id: /src\/cli\/init\.ts$/ },
    handler: (code) => `${code}\nconst ENV_TYPES = ${JSON.stringify(declarations())};`,
  },
};
