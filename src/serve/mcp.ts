/** OpenEnv's JSON-RPC for tools, at `/mcp` and in a WebSocket's `mcp` messages. */
import { z } from 'zod';
import type { Player } from './player';
import type { Seats } from './seats';
import { read } from './wire';

const requestSchema = z.object({
  jsonrpc: z.literal('2.0'),
  method: z.string(),
  id: z.union([z.string(), z.number()]).nullish(),
  params: z.record(z.string(), z.unknown()).default({}),
});
const sessionSchema = z.object({ session_id: z.string() });

const ERRORS = { request: -32600, method: -32601, params: -32602, server: -32000 };

type Params = z.output<typeof requestSchema>['params'];

const TOOL_METHODS = new Map<string, (player: Player, params: Params) => object | Promise<object>>([
  [
    'tools/list',
    (player) => ({
      tools: player.listTools().map(({ input_schema, ...tool }) => ({ ...tool, inputSchema: input_schema })),
    }),
  ],
  [
    'tools/call',
    async (player, params) => {
      const action = { type: 'call_tool', tool_name: params.name, arguments: params.arguments };
      const { observation, reward, done } = await player.step(action);
      const { result: text, messages = [] } = observation;
      const isError = messages.some((message) => message.is_error);
      return { content: [{ type: 'text', text }], data: text, isError, reward, done };
    },
  ],
]);

/** `undefined` for a method that does not exist. */
async function resultOf(seats: Seats, method: string, params: Params, own?: Player): Promise<object | undefined> {
  const named = (): string => read(sessionSchema, params).session_id;
  const toolMethod = TOOL_METHODS.get(method);
  if (toolMethod) {
    const work = (player: Player): object | Promise<object> => toolMethod(player, params);
    if (own) return work(own);
    return params.session_id === undefined ? seats.borrow(work) : seats.find(named()).use(work);
  }
  if (own) return undefined;
  if (method === 'openenv/session/create') return { session_id: seats.take().id };
  if (method !== 'openenv/session/close') return undefined;
  await seats.find(named()).close();
  return { session_id: named(), closed: true };
}

/** `own` is the player of the WebSocket that the request came on. */
export async function answerRpc(seats: Seats, request: unknown, own?: Player): Promise<object> {
  const { data } = requestSchema.safeParse(request);
  const head = { jsonrpc: '2.0', id: data?.id ?? null };
  const failure = (code: number, message: string): object => ({ ...head, error: { code, message } });
  if (!data) return failure(ERRORS.request, 'This is not a JSON-RPC 2.0 request.');
  try {
    const result = await resultOf(seats, data.method, data.params, own);
    return result ? { ...head, result } : failure(ERRORS.method, 'There is no such method.');
  } catch (error) {
    const { code, message } = seats.refusalOf(error);
    return failure(code === 'VALIDATION_ERROR' ? ERRORS.params : ERRORS.server, message);
  }
}
