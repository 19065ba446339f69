/** What a user's code may wait for: a shell, the endpoint's model, or its MCP server. A throw here is a fault that it cannot catch. */
import { z } from 'zod';
import type { Json, JsonObject } from '../../core/json';
import type { Ask } from '../../core/outside';
import { plainWords } from '../../core/plain-words';
import { derive } from '../../core/seed';
import { ApiError, openShell, type Shell } from '../../sandbox';
import type { Connection } from './mcp/connection';
import { NOW } from './sandboxed';

const MAX_SHELLS = 64;

export const DOING: Record<string, string> = {
  shell: 'ran code in a shell',
  ask: 'called context.ask',
  mcp: 'called context.mcp.call',
};

const shellRun = z.object({ shell: z.number(), code: z.string() });
const question = z.object({
  messages: z.array(z.strictObject({ role: z.enum(['system', 'user', 'assistant']), content: z.string() })).min(1),
  options: z.strictObject({ temperature: z.number().min(0).max(2).default(0) }).prefault({}),
});
const toolCall = z.object({ name: z.string(), args: z.record(z.string(), z.json()).default({}) });

function readAs<Value>(schema: z.ZodType<Value>, given: Json, usage: string): Value {
  const { data, error } = schema.safeParse(given, { error: plainWords(schema) });
  if (error) throw new Error(`write ${usage}. ${[...error.issues[0].path, error.issues[0].message].join(': ')}.`);
  return data;
}

function noApis(): never {
  throw new ApiError('there are no APIs here.');
}

/** Those of one episode. */
export class Services {
  server?: Connection;
  /** Each is an image of its own with no APIs, so code in it reaches nothing of hers. */
  private readonly shells = new Map<number, Shell>();

  constructor(
    private readonly key: number,
    private readonly askEndpoint?: Ask,
  ) {}

  answer(service: string, given: Json): Promise<Json> {
    if (service === 'ask') return this.ask(given);
    return service === 'mcp' ? this.callTool(given) : this.runInShell(given);
  }

  private async ask(given: Json): Promise<string> {
    const { messages, options } = readAs(question, given, "context.ask([{ role: 'user', content }], { temperature })");
    if (!this.askEndpoint) throw new Error('context.ask cannot reach an endpoint from here');
    return this.askEndpoint({ messages, ...options });
  }

  private async callTool(given: Json): Promise<Json> {
    const { name, args } = readAs(toolCall, given, 'context.mcp.call(name, args)');
    if (!this.server) throw new Error('context.mcp has no server. Name one in the part "mcp"');
    return { ...(await this.server.call(name, args as JsonObject)) };
  }

  private async runInShell(given: Json): Promise<Json> {
    const { shell: id, code } = shellRun.parse(given);
    let shell = this.shells.get(id);
    if (!shell) {
      if (this.shells.size === MAX_SHELLS) throw new Error(`it opened more than ${MAX_SHELLS} shells in one episode`);
      shell = await openShell({ apis: {}, call: noApis, now: NOW, seed: derive(this.key, 'shell', id) });
      this.shells.set(id, shell);
    }
    return { ...(await shell.run(code)) };
  }
}
