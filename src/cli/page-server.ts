/** Serves a built page to this machine alone. */
import { readdir, readFile } from 'node:fs/promises';
import { createServer, type Server } from 'node:http';
import { extname, join, relative, sep } from 'node:path';
import { InputError } from '../core/errors';
import { listen } from '../platform/node/listen';
import { SITE_HEADERS } from '../platform/page-headers';

const HEADERS = { ...SITE_HEADERS, 'Cache-Control': 'no-cache' };

const TYPES: Record<string, string> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript',
  '.mjs': 'text/javascript',
  '.css': 'text/css',
  '.json': 'application/json',
  '.svg': 'image/svg+xml',
  '.wasm': 'application/wasm',
};

/** By the path of their address. No request is ever turned into a path on the disk. */
async function filesIn(folder: string): Promise<Map<string, string>> {
  const entries = await readdir(folder, { recursive: true, withFileTypes: true }).catch(() => []);
  const paths = entries.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name));
  const files = new Map(paths.map((path) => [encodeURI(`/${relative(folder, path).replaceAll(sep, '/')}`), path]));
  const index = files.get('/index.html');
  if (!index) throw new InputError(`${folder} holds no built page. Run npm run build in Rehearse's folder.`);
  return files.set('/', index);
}

export function contentTypeOf(path: string): string {
  return TYPES[extname(path)] ?? 'application/octet-stream';
}

export async function servePage(folder: string, port: number): Promise<Server> {
  const files = await filesIn(folder);
  const server = createServer(async ({ method, url = '' }, response) => {
    if (method !== 'GET' && method !== 'HEAD') return response.writeHead(405, { Allow: 'GET, HEAD' }).end();
    const path = files.get(url.split('?')[0]);
    const bytes = path && (await readFile(path).catch(() => undefined));
    if (!bytes) return response.writeHead(404, HEADERS).end();
    const type = contentTypeOf(path);
    return response.writeHead(200, { ...HEADERS, 'Content-Type': type, 'Content-Length': bytes.length }).end(bytes);
  });
  await listen(server, port, '127.0.0.1');
  return server;
}
