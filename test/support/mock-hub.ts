/**
 * The Hugging Face Hub on loopback, as far as we use it.
 *
 *     const hub = await startMockHub({ 'acme/tiny': 'path/to/folder' });
 *     hub.inject('model.safetensors', { drop: 100_000 });
 *     const source = await hubSource('acme/tiny', { endpoint: hub.endpoint, cache });
 *     await hub.close();
 *
 * Like the real one it answers 401 for an unknown model, allows any origin, and redirects weights to another origin.
 */
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join, sep } from 'node:path';
import { gzipSync } from 'node:zlib';

/** A folder, or contents by file name. */
export type MockFiles = string | Record<string, string | Uint8Array>;

export type Fault =
  /** Answers with this status. */
  | { status: number; headers?: Record<string, string> }
  /** Answers 200 with this in place of the file. `chunked` leaves the length out. */
  | { body: string | Uint8Array; chunked?: boolean }
  /** Cuts the connection after this many bytes of the body. */
  | { drop: number }
  /** Falls silent after this many bytes, until `resume` settles, or for good. */
  | { stall: number; resume?: Promise<unknown> };

export interface MockHubOptions {
  /** Makes every model gated, and open only to this token. */
  token?: string;
  /** Whether listings have file sizes, which some mirrors leave out. On unless told. */
  sizes?: boolean;
  /** Whether `Range` is honoured. On unless told. */
  ranges?: boolean;
  /** Compresses whole JSON files. */
  gzip?: boolean;
}

export interface MockRequest {
  origin: 'hub' | 'cdn';
  /** A file's name, or `LISTING`. */
  file: string;
  range?: string;
  authorization?: string;
  referer?: string;
}

export interface MockHub {
  endpoint: string;
  /** Every request so far but preflights. */
  requests: MockRequest[];
  /** Adds a commit to the model, moves `main` to it, and returns it. The same files give the same commit. */
  publish(id: string, files: MockFiles): string;
  /** The next `times` requests for `file` meet `fault`. Faults of one file take their turns in order. */
  inject(file: string, fault: Fault, times?: number): void;
  clearFaults(): void;
  close(): Promise<void>;
}

/** Stands for the request that lists a revision, where a file's name is expected. */
export const LISTING = '(listing)';
export const SIGN_IN_PAGE = '<!DOCTYPE html>\n<html><title>Sign in</title><p>Accept the terms of this network.</html>';

const CORS = {
  'Access-Control-Allow-Origin': '*',
  'Access-Control-Allow-Headers': 'Authorization, Range',
  'Access-Control-Expose-Headers': 'X-Repo-Commit, X-Error-Code, X-Error-Message, Accept-Ranges, Content-Range',
};
const LISTING_PATH = /^\/api\/models\/(.+)\/revision\/([^/]+)$/;
const FILE_PATH = /^\/(.+?)\/resolve\/([^/]+)\/(.+)$/;

export async function startMockHub(models: Record<string, MockFiles>, options: MockHubOptions = {}): Promise<MockHub> {
  const { token, sizes = true } = options;
  const repos = new Map<string, Map<string, { sha: string; files: Map<string, Buffer> }>>();
  const requests: MockRequest[] = [];
  let faults: { file: string; fault: Fault; times: number }[] = [];

  function publish(id: string, given: MockFiles): string {
    const files = readFiles(given);
    const hash = createHash('sha1');
    for (const [name, bytes] of files) hash.update(name).update(bytes);
    const commit = { sha: hash.digest('hex'), files };
    repos.set(id, (repos.get(id) ?? new Map()).set('main', commit).set(commit.sha, commit));
    return commit.sha;
  }

  function answer(origin: MockRequest['origin'], request: IncomingMessage, response: ServerResponse): unknown {
    for (const [name, value] of Object.entries(CORS)) response.setHeader(name, value);
    if (request.method === 'OPTIONS') return response.writeHead(204).end();
    const refuse = (status: number, code?: string) =>
      response.writeHead(status, code ? { 'X-Error-Code': code } : {}).end();
    const url = new URL(request.url ?? '', 'http://127.0.0.1');
    const route = LISTING_PATH.exec(url.pathname) ?? FILE_PATH.exec(url.pathname);
    if (!route) return refuse(404);
    const [id, revision, file = LISTING] = route.slice(1).map(decodeURIComponent);
    const { range, authorization, referer } = request.headers;
    requests.push({ origin, file, range, authorization, referer });

    if (!repos.has(id)) return authorization ? refuse(404, 'RepoNotFound') : refuse(401);
    const commit = repos.get(id)?.get(revision);
    if (!commit) return refuse(404, 'RevisionNotFound');
    // Anyone may list a gated model; only its files are closed.
    if (token && origin === 'hub' && file !== LISTING && authorization !== `Bearer ${token}`) {
      return refuse(authorization ? 403 : 401, 'GatedRepo');
    }
    const withSizes = sizes && url.searchParams.has('blobs');
    const bytes = file === LISTING ? listing(commit.sha, commit.files, withSizes) : commit.files.get(file);
    if (!bytes) return refuse(404, 'EntryNotFound');
    response.setHeader('X-Repo-Commit', commit.sha);
    if (origin === 'hub' && file.endsWith('.safetensors')) {
      return response.writeHead(302, { Location: addressOf(cdn) + url.pathname }).end();
    }
    const due = faults.find((entry) => entry.file === file && entry.times > 0);
    if (due) due.times--;
    if (due) return sendFaulty(response, bytes, options.ranges === false ? undefined : range, due.fault);
    if (options.gzip && !range && file.endsWith('.json')) {
      return response.end(prepare(response.setHeader('Content-Encoding', 'gzip'), gzipSync(bytes)));
    }
    return response.end(prepare(response, bytes, options.ranges === false ? undefined : range));
  }

  for (const [id, files] of Object.entries(models)) publish(id, files);
  const [hub, cdn] = await Promise.all(
    (['hub', 'cdn'] as const).map((origin) => listen(createServer((...exchange) => answer(origin, ...exchange)))),
  );
  return {
    endpoint: addressOf(hub),
    requests,
    publish,
    inject(file, fault, times = 1) {
      faults.push({ file, fault, times });
    },
    clearFaults() {
      faults = [];
    },
    async close() {
      await Promise.all([hub, cdn].map((server) => new Promise((done) => server.close(done).closeAllConnections())));
    },
  };
}

function readFiles(files: MockFiles): Map<string, Buffer> {
  if (typeof files !== 'string') return new Map(Object.entries(files).map(([name, data]) => [name, Buffer.from(data)]));
  const names = readdirSync(files, { recursive: true, encoding: 'utf8' }).sort();
  return new Map(
    names
      .filter((name) => statSync(join(files, name)).isFile())
      .map((name) => [name.replaceAll(sep, '/'), readFileSync(join(files, name))]),
  );
}

function listing(sha: string, files: Map<string, Buffer>, withSizes: boolean): Buffer {
  const siblings = [...files].map(([rfilename, { length }]) => ({ rfilename, size: withSizes ? length : undefined }));
  return Buffer.from(JSON.stringify({ sha, siblings }));
}

/** Sets the status and headers for `range` of `bytes`, and returns the body. */
function prepare(response: ServerResponse, bytes: Buffer, range?: string): Buffer {
  const [, from, to] = /^bytes=(\d+)-(\d*)$/.exec(range ?? '') ?? [];
  const body = from ? bytes.subarray(Number(from), to ? Number(to) + 1 : undefined) : bytes;
  if (from) response.setHeader('Content-Range', `bytes ${from}-${Number(from) + body.length - 1}/${bytes.length}`);
  response.writeHead(from ? (body.length > 0 ? 206 : 416) : 200, { 'Content-Length': body.length });
  return body;
}

function sendFaulty(response: ServerResponse, bytes: Buffer, range: string | undefined, fault: Fault): void {
  if ('status' in fault) {
    response.writeHead(fault.status, fault.headers).end();
  } else if ('body' in fault) {
    response.writeHead(200, fault.chunked ? {} : { 'Content-Length': Buffer.byteLength(fault.body) }).end(fault.body);
  } else if ('drop' in fault) {
    response.write(prepare(response, bytes, range).subarray(0, fault.drop), () => response.destroy());
  } else {
    const body = prepare(response, bytes, range);
    response.write(body.subarray(0, fault.stall));
    fault.resume?.then(() => response.end(body.subarray(fault.stall)));
  }
}

function listen(server: Server): Promise<Server> {
  return new Promise((resolve) => server.listen(0, '127.0.0.1', () => resolve(server)));
}

function addressOf(server: Server): string {
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}
