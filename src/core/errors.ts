/** A mistake in what the user gave us. Its message names the place, the cause and the remedy, and needs no stack. */
export class InputError extends Error {
  override readonly name = 'InputError';
}

/** Goes by name, because an error that crosses a worker boundary loses its class. */
export function isInputError(error: unknown): error is Error {
  return error instanceof Error && error.name === 'InputError';
}

/** The GPU went away, as when its driver is reset or the computer sleeps. A new device may work. */
export class DeviceLost extends Error {}

/** In the message of a write that failed for lack of room, which is all that reaches the page of it. */
export const NO_SPACE = 'there is no space left';

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
