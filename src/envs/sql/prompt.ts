/** What the model is told. Every task of one database shares all of it but the question. */
import type { ToolSchema } from '../../core/environment';

/** Rows are the answer, so the closing turn need not repeat them. */
export const CLOSING = 'Done.';

/** Told only in the system message, Granite apologises for a failed query and gives up. */
export const TRY_AGAIN = 'Call sql again with a corrected query.';

export const SQL_TOOL = {
  description: 'Run one SQLite SELECT query and return its rows.',
  parameters: { type: 'object' as const, properties: { query: { type: 'string' } }, required: ['query'] },
} satisfies Omit<ToolSchema, 'name'>;

const RULES = [
  'Select only what is asked for, with no extra columns.',
  'Write text values as the example rows do, in the same case.',
  'If a query fails or finds no rows, call sql again with a corrected query.',
  `When the rows answer the question, reply only "${CLOSING}"`,
].join(' ');

/** Without an example, Granite writes the arguments as a string that holds JSON, and SmolLM2 copies `<sql>query</sql>`. */
const CALLS = { json: '{"name": "sql", "arguments": {"query": "SELECT ..."}}', tags: '<sql>SELECT ...</sql>' };

export function systemMessage(schema: string, callExample: keyof typeof CALLS = 'json'): string {
  const job = "Answer the user's question by querying this SQLite database with the sql tool.";
  return `${job}\n\n${schema}\n\n${RULES}\nA call looks like ${CALLS[callExample]}.`;
}

export function userMessage({ question, hint }: { question: string; hint: string }): string {
  return hint === '' ? question : `${question}\nHint: ${hint}`;
}
