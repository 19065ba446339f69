/** The template in `model.gguf`, which llama.cpp renders: that of training, with the job's opening as its default. */
import type { AgentSpec } from '../../core/agent-spec';
import { isJsonObject } from '../../core/json';
import { asFunction } from '../chats';

export type Job = Pick<AgentSpec, 'system' | 'tools' | 'user'>;

const ESCAPES: Record<string, string> = { '\\': '\\\\', '"': '\\"', '\n': '\\n', '\r': '\\r' };

/** JSON would not do: llama.cpp reads no `\u` escape and no exponent, and two closing braces end an expression. */
function literal(value: unknown): string {
  if (typeof value === 'string') return `"${value.replace(/[\\"\n\r]/g, (char) => ESCAPES[char])}"`;
  if (typeof value === 'number') return /e/.test(String(value)) ? `("${value}" | float)` : String(value);
  if (Array.isArray(value)) return `[${value.map(literal).join(', ')}]`;
  if (!isJsonObject(value)) return String(value ?? 'none');
  const fields = Object.entries(value).filter(([, field]) => field !== undefined);
  return `{ ${fields.map(([key, field]) => `${literal(key)}: ${literal(field)}`).join(', ')} }`;
}

/** What `withJob` of `src/agent/spec.ts` does, for a conversation that begins with a user's message. */
function opening({ system, user }: Job): string {
  const [before, after] = [user.before, user.after].map(literal);
  const wording = `
  {%- set asked = messages[0]['content'] -%}
  {%- if asked is string and not (asked.startswith(${before}) and asked.endswith(${after})) -%}
    {%- set messages = [{ 'role': 'user', 'content': ${before} + asked + ${after} }] + messages[1:] -%}
  {%- endif -%}`;
  const briefing = `\n  {%- set messages = ${literal([{ role: 'system', content: system }])} + messages -%}`;
  return `{%- if messages[0]['role'] == 'user' -%}${user.before || user.after ? wording : ''}${system === undefined ? '' : briefing}
{%- endif -%}\n`;
}

export function jinjaTemplate(ofTraining: string, job: Job): string {
  const tools = `{%- if not tools -%}{%- set tools = ${literal(job.tools.map(asFunction))} -%}{%- endif -%}\n`;
  return opening(job) + tools + ofTraining;
}
