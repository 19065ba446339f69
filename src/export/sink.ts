/** Where an export's files go: a folder, or an archive. `name` may have slashes. */
export type Sink = (name: string, parts: readonly Uint8Array[]) => Promise<void>;

export function writeText(sink: Sink, name: string, text: string): Promise<void> {
  return sink(name, [new TextEncoder().encode(text)]);
}

export function writeJson(sink: Sink, name: string, value: object): Promise<void> {
  return writeText(sink, name, `${JSON.stringify(value, null, 2)}\n`);
}
