/** Writes the service worker after a build, with the list of the site's files and a hash of them all. */
import { createHash } from 'node:crypto';
import { readdir, readFile, writeFile } from 'node:fs/promises';
import { join, relative, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { type Plugin, transformWithOxc } from 'vite';
import { SITE_HEADERS } from '../src/platform/page-headers.ts';
import { SHIPPED_AGENT } from '../src/platform/shipped-agent.ts';

const SOURCE = fileURLToPath(new URL('../src/platform/browser/service-worker.ts', import.meta.url));
const NAME = 'service-worker.js';

/** The models that the demos start with. Any other is fetched when it is chosen. */
const USUAL_MODELS = ['assistant-v1', 'household-v1', 'search-v1'];

/** SQLite is fetched only for the job that has databases, and esbuild for an environment that has imports. */
const RARELY_USED = /^(sqlite3-.*\.wasm|esbuild-.*)$/;

function isOnDemand(file: string): boolean {
  if (file.startsWith(`${SHIPPED_AGENT.folder}/`)) return true;
  const [folder, name] = file.split('/');
  return folder === 'models' ? !USUAL_MODELS.includes(name) : RARELY_USED.test(name ?? '');
}

export function offline(): Plugin {
  return {
    name: 'rehearse-offline',
    apply: 'build',
    async writeBundle({ dir = '' }): Promise<void> {
      const files = (await readdir(dir, { recursive: true, withFileTypes: true }))
        .filter((entry) => entry.isFile() && entry.name !== NAME && !entry.name.startsWith('.'))
        .map((entry) => relative(dir, join(entry.parentPath, entry.name)).replaceAll(sep, '/'))
        .sort();
      const hash = createHash('sha256');
      for (const file of files) hash.update(file).update(await readFile(join(dir, file)));
      const site = {
        version: hash.digest('hex').slice(0, 16),
        files: files.filter((file) => !isOnDemand(file)),
        onDemand: files.filter(isOnDemand),
        headers: SITE_HEADERS,
      };
      const { code } = await transformWithOxc(await readFile(SOURCE, 'utf8'), SOURCE);
      await writeFile(join(dir, NAME), `const SITE = ${JSON.stringify(site)};\n${code}`);
    },
  };
}
