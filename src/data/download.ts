/** Fetches a data file, within the size limit. */
import { InputError, isInputError, messageOf } from '../core/errors';
import { mixedContentCause } from '../core/mixed-content';
import { MAX_BYTES, tooLarge } from './limits';

const PATIENCE_MS = 30_000;

export function isUrl(path: string): boolean {
  return /^https?:\/\//i.test(path);
}

/** The name leaves out the query, which may hold a secret. `hint` says what else a failed connection can mean. */
export async function download(address: string, hint = ''): Promise<{ name: string; blob: Blob }> {
  if (!isUrl(address) || !URL.canParse(address))
    throw new InputError(`"${address}" is not the address of a file. It must start with https:// or http://.`);
  const url = new URL(address);
  const path = url.pathname.replace(/(%[\da-f]{2})+/gi, (code) => new URLSearchParams(`_=${code}`).get('_') ?? code);
  const name = `${url.host}${path}`;
  if (url.username || url.password) throw new InputError(`${name}: the address has a password. Download the file.`);
  const stop = new AbortController();
  let timer: ReturnType<typeof setTimeout> | undefined;
  const wait = (): void => {
    clearTimeout(timer);
    timer = setTimeout(() => stop.abort(new Error(`no data for ${PATIENCE_MS / 1000} s`)), PATIENCE_MS);
  };
  try {
    wait();
    const response = await fetch(url, { signal: stop.signal, credentials: 'omit', referrerPolicy: 'no-referrer' });
    if (!response.ok) throw new InputError(`${name}: the server answered ${response.status}. Check the address.`);
    if (Number(response.headers.get('content-length')) > MAX_BYTES) throw tooLarge(name);
    const chunks: Uint8Array<ArrayBuffer>[] = [];
    let size = 0;
    const reader = response.body?.getReader();
    for (let part = await reader?.read(); part?.value; part = await reader?.read()) {
      wait();
      size += part.value.length;
      if (size > MAX_BYTES) throw tooLarge(name);
      chunks.push(part.value);
    }
    return { name, blob: new Blob(chunks) };
  } catch (error) {
    if (isInputError(error)) throw error;
    const cause = messageOf((error as Error).cause ?? error);
    const remedy = mixedContentCause(url) ?? 'Check the address and the connection';
    throw new InputError(`${name}: the download failed (${cause}). ${remedy}.${hint}`);
  } finally {
    clearTimeout(timer);
    stop.abort();
  }
}
