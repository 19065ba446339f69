export const WEIGHTS_FILE = 'model.safetensors';
/** Lists the shards of a model that has no single file of weights. */
export const INDEX_FILE = 'model.safetensors.index.json';
export const TOOL_TEMPLATE_FILE = 'additional_chat_templates/tool_use.jinja';

/** A hash of each file that makes up a model, by the file's path in its folder. */
export type ModelHashes = Record<string, string>;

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
  /** Only a model from a folder has these. A commit identifies a hub model, and a bundled one never changes. */
  hashes?(): Promise<ModelHashes>;
}

export interface FileStream {
  /** In bytes, where known. */
  size?: number;
  chunks: AsyncIterable<Uint8Array>;
}
