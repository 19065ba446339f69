/** Checks of a value that has the right type, for the APIs that share them. */
import { ApiError } from '../../sandbox';
import { brief } from './parameters';

/** An optional value that was left out passes, here and below. */
export function requireText(what: string, text: string | undefined): void {
  if (text?.trim() === '') throw new ApiError(`the ${what} must not be empty.`);
}

export function requireRange(what: string, value: number, least: number, most: number): void {
  if (value < least || value > most) throw new ApiError(`the ${what} must be from ${least} to ${most}.`);
}

export function requireOneOf(what: string, value: string | undefined, choices: readonly string[]): void {
  if (value !== undefined && !choices.includes(value)) {
    throw new ApiError(`the ${what} must be one of ${choices.join(', ')}.`);
  }
}

export function requireEmailAddress(address: string | undefined): void {
  if (address !== undefined && !/^[^\s@,]+@[^\s@,.]+(\.[^\s@,.]+)+$/.test(address)) {
    throw new ApiError(`"${brief(address)}" is not an email address. A contact's is in messages.show_contact.`);
  }
}
