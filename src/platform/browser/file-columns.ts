/** A file's own mapping of columns is a parameter of its media type, and so goes wherever the file goes. */

const MAPPED = 'application/octet-stream;columns=';

/** The same bytes, not copied. A media type is kept in lower case, which the names of columns do not mind. */
export function withMapping(file: File, columns: string): File {
  return new File([file], file.name, { type: `${MAPPED}${encodeURIComponent(columns)}` });
}

export function mappingOf({ type }: File): string | undefined {
  return type.startsWith(MAPPED) ? decodeURIComponent(type.slice(MAPPED.length)) : undefined;
}
