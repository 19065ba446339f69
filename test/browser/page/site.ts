/** The production build, served as a static host would, under a sub-path. */
import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { cp, mkdtemp, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { preview } from 'vite';
import pageConfig from '../../../vite.config';
import { CHECKOUT } from '../../support/server';

export interface Site {
  /** The built files. */
  folder: string;
  /** The page's address with the headers of cross-origin isolation, and without them. */
  isolated: string;
  plain: string;
  close(): Promise<void>;
}

/** Stands for the hub's address in a build that several tests share. */
const HUB = 'https://hub.invalid';

const newFolder = (): Promise<string> => mkdtemp(join(tmpdir(), 'rehearse-site-'));

async function build(hubEndpoint?: string): Promise<string> {
  const folder = await newFolder();
  // In a process of its own, because Vitest's NODE_ENV would make it a development build.
  await promisify(execFile)(process.execPath, ['node_modules/vite/bin/vite.js', 'build', '--outDir', folder], {
    cwd: CHECKOUT,
    env: { ...process.env, NODE_ENV: 'production', VITE_HF_ENDPOINT: hubEndpoint },
  });
  return folder;
}

export const buildSite = async (): Promise<Site> => serve(await build());

/** The first caller builds into `shared`. Each gets a copy that asks its own hub. */
export async function siteWithHub(shared: string, hubEndpoint: string): Promise<Site> {
  if (!existsSync(shared)) await rename(await build(HUB), shared);
  const folder = await newFolder();
  await cp(shared, folder, { recursive: true });
  for (const name of await readdir(join(folder, 'assets'))) {
    const path = join(folder, 'assets', name);
    if (name.endsWith('.js')) await writeFile(path, (await readFile(path, 'utf8')).replaceAll(HUB, hubEndpoint));
  }
  return serve(folder);
}

async function serve(folder: string): Promise<Site> {
  const servers = await Promise.all(
    [pageConfig.preview?.headers, {}].map((headers) =>
      preview({
        configFile: false,
        root: CHECKOUT,
        base: '/some/path/',
        appType: 'mpa',
        logLevel: 'error',
        build: { outDir: folder },
        preview: { host: '127.0.0.1', port: 0, headers },
      }),
    ),
  );
  const [isolated, plain] = servers.map((server) => server.resolvedUrls?.local[0] ?? '');
  return {
    folder,
    isolated,
    plain,
    async close() {
      await Promise.all(servers.map((server) => server.close()));
      await rm(folder, { recursive: true, force: true });
    },
  };
}
