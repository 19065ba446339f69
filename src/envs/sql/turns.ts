/** The turns of the `sql` job, for a person who writes plain queries. */
import type { Message } from '../../core/environment';

export { CLOSING } from './prompt';

export function queryTurn(query: string): Message {
  return { role: 'assistant', content: '', toolCalls: [{ name: 'sql', arguments: { query } }] };
}

/** Nothing unless the turn is one query and no more, so that editing the query loses no part of the turn. */
export function queryIn({ content, reasoning, toolCalls = [] }: Message): string | undefined {
  if (content !== '' || reasoning || toolCalls.length !== 1) return undefined;
  const [{ name, arguments: given }] = toolCalls;
  if (name !== 'sql' || typeof given === 'string' || Object.keys(given).length !== 1) return undefined;
  return typeof given.query === 'string' ? given.query : undefined;
}
