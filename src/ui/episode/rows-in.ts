import type { Message } from '../../core/environment';
import { parseResultText, type ShownResult } from '../../core/query-result';

const CUT = ' [cut]';

/** A result that `rollout.maxReplyTokens` cut has lost its count, so only lines of equally many cells tell that it is one. */
function cutResult(text: string): ShownResult | undefined {
  const lines = text.split('\n').length;
  const result = text.endsWith(CUT) ? parseResultText(`${text}\n(${lines - 1} rows)`) : undefined;
  if (!result || result.columns.length < 2 || result.rows.length === 0) return undefined;
  const { columns, rows } = result;
  const fits = (row: string[], index: number): boolean =>
    index === rows.length - 1 ? row.length <= columns.length : row.length === columns.length;
  return rows.every(fits) ? { columns, rows, count: 'The rest was cut (rollout.maxReplyTokens).' } : undefined;
}

/** The rows of a query, if the message is a reply that has them. */
export function rowsIn({ role, content, isError }: Message): ShownResult | undefined {
  return role === 'tool' && !isError ? (parseResultText(content) ?? cutResult(content)) : undefined;
}
