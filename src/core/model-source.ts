/** Where a model's files come from: the hub through the cache, a folder, or files that the user picked. */
export interface ModelSource {
  /** The hub id or the folder, for messages. */
  readonly name: string;
  /** The hub commit that all files are read at. */
  readonly revision?: string;
  /** A small file's text, or `undefined` if the model has no such file. */
  text(file: string): Promise<string | undefined>;
  /**
   * A large file from its start, or `undefined` if the model has no such file. The first chunks come before the
   * download ends, and a reader may stop early.
   */
  stream(file: string): Promise<FileStream | undefined>;
}

export interface FileStream {
  /** In bytes, where known. */
  size?: number;
  chunks: AsyncIterable<Uint8Array>;
}
