/** Bundles an environment's file with what it imports. esbuild gets every file's text from us. */
import type { BuildFailure, BuildOptions, build, Loader, Metafile, Plugin } from 'esbuild';
import { InputError, messageOf } from '../../../core/errors';
import { errorAt, isJavaScript } from '../source';
import { importsOf, LIBRARY } from './imports';
import { withLines } from './lines';
import { EMPTY, inPackage, type Project, Resolver } from './resolve';
import { checkLength, writeBundle } from './stored';

const NAMESPACE = 'project';
const pathOf = (name: string): string => name.slice(NAMESPACE.length + 1);

/** Only a file's last such comment counts, so esbuild follows none that the file has, to its lines or to the disk. */
const NO_SOURCE_MAP = '\n//# sourceMappingURL=data:application/json,{}';

/** For a computed name, as in `import('./' + name)`, esbuild asks no plugin and looks on the disk, starting here. */
const NOWHERE = '/rehearse has no such folder';
const COMPUTED = 'An import’s name must be fixed text, and this one is computed. Import each file by its name.';

const OPTIONS = {
  bundle: true,
  format: 'esm',
  target: 'es2022',
  charset: 'utf8',
  supported: { 'import-meta': false },
  define: { 'process.env.NODE_ENV': '"production"', global: 'globalThis' },
  tsconfigRaw: {},
  sourcemap: 'external',
  sourcesContent: false,
  metafile: true,
  outfile: 'bundle.js',
  write: false,
  logLevel: 'silent',
} as const satisfies BuildOptions;

function loaderOf(path: string): Loader {
  if (/\.json$/i.test(path)) return 'json';
  return isJavaScript(path) ? 'js' : 'ts';
}

/** What one build has read, and why it refused an import, by importer and name. */
interface Seen {
  texts: Map<string, string>;
  refusals: Map<string, Map<string, string>>;
}

function filesOf(project: Project, { texts, refusals }: Seen): Plugin {
  const resolver = new Resolver(project);
  return {
    name: NAMESPACE,
    setup({ onResolve, onLoad }) {
      onResolve({ filter: /^/ }, async ({ path: name, importer, kind }) => {
        if (kind === 'entry-point') return { path: project.entry, namespace: NAMESPACE };
        if (name === LIBRARY) return { external: true };
        try {
          const path = await resolver.resolve(name, importer, kind === 'require-call');
          if (!texts.has(path)) texts.set(path, path === EMPTY ? '' : await project.read(path));
          return { path, namespace: NAMESPACE, sideEffects: !(await resolver.isPure(path)) };
        } catch (error) {
          // The build goes on, so that the refusal which is reported does not depend on timing.
          refusals.set(importer, (refusals.get(importer) ?? new Map()).set(name, messageOf(error)));
          return { external: true };
        }
      });
      onLoad({ filter: /^/ }, ({ path, namespace }) => {
        if (namespace !== NAMESPACE) return { errors: [{ text: 'Could not resolve a computed name' }] };
        const loader = loaderOf(path);
        return { contents: texts.get(path) + (loader === 'json' ? '' : NO_SOURCE_MAP), loader, resolveDir: NOWHERE };
      });
    },
  };
}

/** Throws the refusal that is nearest to the entry, at the line of the user's own import that leads to it. */
async function checkRefusals(entry: string, { inputs }: Metafile, { texts, refusals }: Seen): Promise<void> {
  const reached = new Map<string, { file: string; name: string } | undefined>([[entry, undefined]]);
  for (const [file, through] of reached) {
    for (const { path, original: name = path, external } of inputs[`${NAMESPACE}:${file}`]?.imports ?? []) {
      const own = inPackage(file) && through ? through : { file, name };
      if (!external && !reached.has(pathOf(path))) reached.set(pathOf(path), own);
      const refusal = refusals.get(file)?.get(name);
      if (refusal === undefined) continue;
      const source = { file: own.file, text: texts.get(own.file) ?? '' };
      const line = (await importsOf(source)).find((each) => each.name === own.name)?.line;
      const subject = own === through ? `"${own.name}" needs "${name}", in ${file}, which` : `"${name}"`;
      throw errorAt(source, line, `${subject} cannot be imported. ${refusal}`);
    }
  }
}

function failureOf(error: unknown, { texts }: Seen): Error {
  const [first] = (error as Partial<BuildFailure>).errors ?? [];
  if (!first?.location) return new InputError(`The imports could not be bundled: ${first?.text ?? messageOf(error)}`);
  const file = pathOf(first.location.file);
  const text = texts.get(file) ?? '';
  const line = Math.min(first.location.line, text.trimEnd().split('\n').length);
  const cause = first.text.startsWith('Could not resolve') ? COMPUTED : first.text.replaceAll(`"${NAMESPACE}:`, '"');
  return errorAt({ file, text }, line, cause);
}

/** The text to store for a project whose entry has `text`. `esbuild` is the native one under Node, and WebAssembly on the page. */
export async function bundle(project: Project, text: string, esbuild: typeof build): Promise<string> {
  const { entry } = project;
  const seen: Seen = { texts: new Map([[entry, text]]), refusals: new Map() };
  const { outputFiles, metafile } = await esbuild({
    ...OPTIONS,
    entryPoints: ['entry'],
    plugins: [filesOf(project, seen)],
  }).catch((error) => Promise.reject(failureOf(error, seen)));
  await checkRefusals(entry, metafile, seen);

  const [code, map] = ['.js', '.map'].map(
    (ending) => outputFiles.find(({ path }) => path.endsWith(ending))?.text ?? '',
  );
  const { sources, mappings }: { sources: string[]; mappings: string } = JSON.parse(map);
  const isOwnCode = (path: string): boolean => path !== EMPTY && !inPackage(path) && loaderOf(path) !== 'json';
  const used = sources.map(pathOf);
  const others = [...seen.texts.keys()].filter((path) => !inPackage(path) || used.includes(path)).sort();
  const paths = [...new Set([entry, ...others])].filter((path) => path !== EMPTY);
  const files = paths.map((file) => ({
    file,
    ...((file === entry || isOwnCode(file)) && { text: seen.texts.get(file) }),
  }));
  const indices = used.map((path) => paths.indexOf(path));
  const stored = writeBundle(withLines(code, mappings, files, (source) => indices[source]));
  checkLength(entry, stored);
  return stored;
}
