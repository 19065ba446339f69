/** Long listings come a page at a time, as plain arrays. No listing of a core world fills a page. */
import { ApiError } from '../../sandbox';

export const PAGE_SIZE = 20;

export const PAGE = {
  type: 'integer',
  about: `Which page of ${PAGE_SIZE}, from 1. A page past the last is empty.`,
  optional: true,
} as const;

export function pageOf<T>(items: readonly T[], page = 1): T[] {
  if (page < 1) throw new ApiError('pages start at 1.');
  return items.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE);
}
