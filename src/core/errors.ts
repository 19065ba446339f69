/** A mistake in what the user gave us. Its message names the place, the cause and the remedy, and needs no stack. */
export class InputError extends Error {
  override readonly name = 'InputError';
}

/** Goes by name, because an error that crosses a worker boundary loses its class. */
export function isInputError(error: unknown): error is Error {
  return error instanceof Error && error.name === 'InputError';
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
