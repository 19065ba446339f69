/** The part `mcp` of a user's definition, as its outline has it. */
import { z } from 'zod';
import { plainWords } from '../../../core/plain-words';
import { FOLDER } from '../../../core/trust';

const schema = z.strictObject({
  command: z.string().min(1).optional(),
  args: z.array(z.string()).optional(),
  env: z.record(z.string(), z.string()).optional(),
  tools: z.array(z.string()).optional(),
  reset: z.literal('[function]', 'It must be a function').optional(),
});

export type McpPart = z.infer<typeof schema>;

export function namesFolder({ args = [], env = {} }: McpPart): boolean {
  return [...args, ...Object.values(env)].some((text) => text.includes(FOLDER));
}

export function readMcpPart(value: unknown): McpPart {
  const { data, error } = schema.safeParse(value, { error: plainWords(schema) });
  if (!error) return data;
  const [issue] = error.issues;
  if (issue.code !== 'unrecognized_keys')
    throw new Error(`${['mcp', ...issue.path].join('.')} is wrong. ${issue.message}.`);
  const [stray] = issue.keys;
  const remedy =
    stray === 'url'
      ? 'Give a server’s address as the setting env.url'
      : `Its parts are: ${Object.keys(schema.shape).join(', ')}`;
  throw new Error(`mcp has no part "${stray}". ${remedy}.`);
}
