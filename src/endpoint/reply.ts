/** What the body of a reply says: the model's turn, or what went wrong. */
import { z } from 'zod';
import { isJsonObject, type JsonObject, objectIn, parseJson } from '../core/json';
import { readModelCalls } from '../core/read-tools';
import { promptTokensIn } from './usage';
import type { Echo, EndpointMessage } from './wire';

/** DeepSeek, OpenRouter and Gemini each refuse a history of tool calls without their own. vLLM's model would lose its thinking. */
const ECHOED = ['reasoning_content', 'reasoning_details', 'extra_content', 'reasoning'];
/** Reasons to finish that mean the provider failed, whatever text came before. */
const BROKEN_OFF = /^(error|abort(ed)?|insufficient_system_resource)$/;
/** How Ollama and llama.cpp word a turn that they cannot parse. The group, if any, is what the model wrote. */
const PARSE_FAILURES = [
  /error parsing tool call(?:: raw='(.*)', err=)?/s,
  /Failed to parse input at pos \d+(?:: (.*))?/s,
  /Failed to parse tool call arguments/,
  /model produced output that does not match the expected/,
];
const UNREADABLE_CALL = 'The tool call could not be read. Check the name of the tool and its arguments.';

const messageSchema = z.looseObject({
  content: z.union([z.string(), z.array(z.object({ text: z.string().optional() }))]).nullish(),
  refusal: z.string().nullish(),
  tool_calls: z
    .array(z.object({ id: z.string().nullish().catch(undefined), extra_content: z.json().optional() }))
    .nullish(),
});
type WireMessage = z.output<typeof messageSchema>;

const textIn = (value: unknown): string => (typeof value === 'string' ? value : '');

/** The first choice, and the error, which servers put in different places. */
function partsOf(body: string): { choice: JsonObject; error?: JsonObject } {
  const top = objectIn(parseJson(body));
  const choice = objectIn(Array.isArray(top.choices) ? top.choices[0] : undefined);
  const error = top.error || choice.error || (top.choices ? undefined : (top.message ?? top.detail));
  if (error) return { choice, error: isJsonObject(error) ? error : { message: error } };
  const reason = textIn(choice.finish_reason);
  return BROKEN_OFF.test(reason) ? { choice, error: { message: `the reply broke off: ${reason}` } } : { choice };
}

function refuseCalls(problem: string): never {
  throw new Error(`The endpoint's reply cannot be read: ${problem}`);
}

/** A template may open the thinking in the prompt. A closing tag alone is text if the server has set thinking apart. */
function withoutThinking(text: string, setApart: boolean): string {
  const end = text.indexOf('</think>');
  if (end < 0) return text.trim();
  const before = text.slice(0, end).trimStart();
  const thinking = before.startsWith('<think>') || !(setApart || before.includes('<think>'));
  return (thinking ? text.slice(end + '</think>'.length) : text).trim();
}

function echoOf(message: WireMessage): Echo {
  const fields = Object.entries(message).filter(([name, value]) => ECHOED.includes(name) && value !== null);
  return {
    fields: Object.fromEntries(fields) as JsonObject,
    calls: (message.tool_calls ?? []).map(({ id, extra_content }) => ({ id, ...(extra_content && { extra_content }) })),
  };
}

/** The model's turn, without its thinking; `undefined` if `body` is no completion. Throws if the turn is not whole. */
export function turnIn(body: string): EndpointMessage | undefined {
  const { choice, error } = partsOf(body);
  const message = messageSchema.safeParse(choice.message).data;
  if (error || !message) return undefined;
  const { content, refusal } = message;
  if (choice.finish_reason === 'length') throw new Error('The endpoint cut its reply off at a token limit');
  if (refusal || choice.finish_reason === 'content_filter') throw new Error('The endpoint declined to reply');
  const text = Array.isArray(content) ? content.map((part) => part.text ?? '').join('') : (content ?? '');
  const said = withoutThinking(text, Boolean(message.reasoning_content || message.reasoning));
  const turn: EndpointMessage = {
    role: 'assistant',
    content: said,
    echo: { ...echoOf(message), promptTokens: promptTokensIn(body) },
  };
  const toolCalls = readModelCalls(objectIn(choice.message), refuseCalls);
  return toolCalls.length > 0 ? { ...turn, toolCalls } : turn;
}

/** Groq, Gemini, Ollama and llama.cpp report a tool call that they cannot read as a failure. It is the model's mistake, so it is a turn. */
export function malformedTurnIn(body: string): EndpointMessage | undefined {
  const { choice, error } = partsOf(body);
  const reasons = textIn(choice.finish_reason) + textIn(choice.native_finish_reason);
  const unparsed = PARSE_FAILURES.map((wording) => wording.exec(textIn(error?.message))).find(Boolean);
  if (!unparsed && error?.code !== 'tool_use_failed' && !reasons.includes('MALFORMED_FUNCTION_CALL')) return undefined;
  const content = withoutThinking(unparsed?.[1] ?? textIn(error?.failed_generation), false);
  return { role: 'assistant', content, malformed: UNREADABLE_CALL };
}

/** What a server says went wrong. A router keeps its provider's words in `metadata.raw`. */
export function complaintIn(body: string): string {
  if (!isJsonObject(parseJson(body))) return body.trimStart().startsWith('<') ? '' : body;
  const { error } = partsOf(body);
  return [error?.message, objectIn(error?.metadata).raw].map(textIn).filter(Boolean).join(': ');
}

/** The field of the request that a server objects to, where it names one as OpenAI does. */
export function faultyFieldIn(body: string): string {
  return textIn(partsOf(body).error?.param);
}

/** Whether moderation refused this one input, as OpenRouter reports it. */
export function isFlagged(body: string): boolean {
  return Array.isArray(objectIn(partsOf(body).error?.metadata).reasons);
}
