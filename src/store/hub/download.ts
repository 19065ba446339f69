/** One file from the hub, checked as it comes and resumed where a connection drops. */

import { joinBytes } from '../../core/bytes';
import { TransientError } from '../../core/retry';
import { downloadFailed, type HubClient, type Reply } from './client';

export interface HubFile {
  /** Below the endpoint. */
  path: string;
  /** For messages. */
  what: string;
  size?: number;
}

/**
 * Bytes are handed on in pieces of at least this size. An error page is smaller, so it is seen whole, and refused,
 * before the reader has had any of it.
 */
const PIECE_BYTES = 2 ** 16;
/** A connection that brought this much earns a fresh set of retries. */
const HEADWAY_BYTES = 2 ** 20;

/** The last byte is handed on only once the file is known to end there. */
export async function* download(hub: HubClient, file: HubFile): AsyncGenerator<Uint8Array> {
  let delivered = 0;
  for (let failures = 1; ; failures++) {
    const from = delivered;
    try {
      for await (const piece of readFrom(hub, file, from)) {
        delivered += piece.length;
        yield piece;
      }
      return;
    } catch (error) {
      if (delivered - from >= HEADWAY_BYTES) failures = 1;
      await hub.recover(error, failures, file.what);
    }
  }
}

/** For a hub that lists no sizes. The reply to a range has the whole size in it, and is never compressed. */
export function askSize(hub: HubClient, file: HubFile): Promise<number | undefined> {
  return hub.retrying(file.what, async () => {
    const reply = await hub.get(file.path, file.what, '0-255');
    try {
      refuseWebPage(await reply.read());
      return statedSize(reply.response);
    } finally {
      reply.close();
    }
  });
}

async function* readFrom(hub: HubClient, { path, what, size }: HubFile, from: number): AsyncGenerator<Uint8Array> {
  const reply = await hub.get(path, what, from > 0 ? `${from}-` : undefined);
  const wrongSize = (actual: number | string): string => `${actual} bytes came where ${size} were expected`;
  try {
    // A server may ignore the range and start again from the top.
    let position = contentRange(reply.response)?.start ?? 0;
    if (position > from) throw new TransientError('the wrong part of the file came');
    for (let first = true; ; first = false) {
      const { piece, last } = await readPiece(reply, (size ?? Infinity) - position);
      const end = position + piece.length;
      if (position === 0) refuseWebPage(piece);
      const stated = first ? statedSize(reply.response) : undefined;
      if (size !== undefined && stated !== undefined && stated !== size) throw new TransientError(wrongSize(stated));
      if (size !== undefined && (end > size || (last && end < size))) {
        const cause = wrongSize(last ? end : `over ${size}`);
        // If the reader has had some of this wrong file, the rest of the right one would not mend it.
        throw position > from ? downloadFailed(what, cause) : new TransientError(cause);
      }
      if (end > from) yield piece.subarray(Math.max(0, from - position));
      if (last) return;
      position = end;
    }
  } finally {
    reply.close();
  }
}

/** A piece that reaches the `remaining` bytes is read on, to see whether the body ends there. */
async function readPiece(reply: Reply, remaining: number): Promise<{ piece: Uint8Array; last: boolean }> {
  const chunks: Uint8Array[] = [];
  let length = 0;
  while (length < PIECE_BYTES || length === remaining) {
    const chunk = await reply.read();
    if (!chunk) return { piece: joinBytes(chunks), last: true };
    chunks.push(chunk);
    length += chunk.length;
  }
  return { piece: joinBytes(chunks), last: false };
}

/** Goes by the content, since a proxy may give any type. */
function refuseWebPage(start?: Uint8Array): void {
  if (
    /^\s*<(!doctype html|!--|\?xml|html|head|body|meta|script|title)/i.test(
      new TextDecoder().decode(start?.subarray(0, 256)),
    )
  ) {
    throw new TransientError('a web page came in its place, perhaps the sign-in page of this network');
  }
}

function contentRange({ status, headers }: Response): { start: number; total?: number } | undefined {
  if (status !== 206) return undefined;
  const match = /^bytes (\d+)-\d+\/(\d+)?/.exec(headers.get('Content-Range') ?? '');
  if (!match) throw new TransientError('a part of the file came without its position');
  return { start: Number(match[1]), total: match[2] ? Number(match[2]) : undefined };
}

function statedSize(response: Response): number | undefined {
  if (response.status === 206) return contentRange(response)?.total;
  // The length is that of the compressed body, and a browser hides from other origins whether it was compressed.
  const hidden = response.type === 'cors' && 'origin' in globalThis;
  const length = response.headers.get('Content-Length');
  return length && !hidden && !response.headers.has('Content-Encoding') ? Number(length) : undefined;
}
