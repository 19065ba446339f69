export type Write = (bytes: Uint8Array) => Promise<void>;

/** A file's bytes, or a function that writes them bit by bit, for a file that is too large to hold. */
export type Contents = readonly Uint8Array[] | ((write: Write) => Promise<void>);

/** Where an export's files go: a folder, or an archive. `name` may have slashes. */
export type Sink = (name: string, contents: Contents) => Promise<void>;

export async function pour(contents: Contents, write: Write): Promise<void> {
  if (typeof contents === 'function') return contents(write);
  for (const part of contents) await write(part);
}

export function writeText(sink: Sink, name: string, text: string): Promise<void> {
  return sink(name, [new TextEncoder().encode(text)]);
}

export function writeJson(sink: Sink, name: string, value: object): Promise<void> {
  return writeText(sink, name, `${JSON.stringify(value, null, 2)}\n`);
}
