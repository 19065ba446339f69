/** Serves a built page to this machine alone. */
import { readdir, readFile } from 'node:fs/promises';
import { createServer, type Server, type ServerResponse } from 'node:http';
import { extname, join, relative, sep } from 'node:path';
import { InputError, messageOf } from '../core/errors';
import { listen } from '../platform/node/listen';
import { SITE_HEADERS } from '../platform/page-headers';
import { guardOf } from '../serve/guard';
import type { Routes } from '../watch/routes';

export const WATCH_PAGE = '/watch.html';
const HOST = '127.0.0.1';

const HEADERS = { ...SITE_HEADERS, 'Cache-Control': 'no-cache' };
/** A run's transcripts are private: no other site may load them or frame the page, and no cache keeps them. */
const WATCH_HEADERS = {
  ...SITE_HEADERS,
  'Cache-Control': 'no-store',
  'Cross-Origin-Resource-Policy': 'same-origin',
  'X-Content-Type-Options': 'nosniff',
  'X-Frame-Options': 'DENY',
};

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
async function filesIn(folder: string, page: string): Promise<Map<string, string>> {
  const entries = await readdir(folder, { recursive: true, withFileTypes: true }).catch(() => []);
  const paths = entries.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name));
  const files = new Map(paths.map((path) => [encodeURI(`/${relative(folder, path).replaceAll(sep, '/')}`), path]));
  const index = files.get(page);
  if (!index) throw new InputError(`${folder} holds no built page. Run npm run build in Rehearse's folder.`);
  return files.set('/', index);
}

export function contentTypeOf(path: string): string {
  return TYPES[extname(path)] ?? 'application/octet-stream';
}

function sendJson(response: ServerResponse, status: number, body: object): void {
  response.writeHead(status, { ...WATCH_HEADERS, 'Content-Type': TYPES['.json'] }).end(JSON.stringify(body));
}

/** With the `routes` of a run, it serves that run's page, and only to requests that name this machine and come from it. */
export async function servePage(folder: string, port: number, routes?: Routes): Promise<Server> {
  const files = await filesIn(folder, routes ? WATCH_PAGE : '/index.html');
  const headers = routes ? WATCH_HEADERS : HEADERS;
  const denies = routes && guardOf({ host: HOST, origins: [] });
  const server = createServer(async (request, response) => {
    const { method, url = '' } = request;
    if (denies?.(request))
      return sendJson(response, 403, { error: 'A run is shown only to its own page, at localhost or 127.0.0.1.' });
    if (method !== 'GET' && method !== 'HEAD') return response.writeHead(405, { Allow: 'GET, HEAD' }).end();
    const [address, query] = url.split('?');
    try {
      const answer = await routes?.get(address)?.(new URLSearchParams(query));
      if (answer) return sendJson(response, 200, answer);
    } catch (error) {
      return sendJson(response, 500, { error: messageOf(error) });
    }
    const path = files.get(address);
    const bytes = path && (await readFile(path).catch(() => undefined));
    if (!bytes) return response.writeHead(404, headers).end();
    const type = contentTypeOf(path);
    return response.writeHead(200, { ...headers, 'Content-Type': type, 'Content-Length': bytes.length }).end(bytes);
  });
  await listen(server, port, HOST);
  return server;
}
