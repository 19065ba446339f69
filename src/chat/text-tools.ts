/**
 * Tools for models whose template has none. It is terse, because each token costs time and a small model must learn it:
 * `<search>who wrote Dune</search>` if the tool's only parameter is a string, else `<move>{"from":"a","to":"b"}</move>`.
 */
import type { Message, ToolCall, ToolSchema } from '../core/environment';
import { InputError } from '../core/errors';
import type { JsonObject } from '../core/json';
import { readParameters } from '../core/json-schema';
import { type Action, argumentsJson, malformed, readObject } from './calls';
import { compactJson } from './python-json';
import { anyOf } from './shield';
import { RULES, sketchArguments, sketchNames, soleString } from './sketch';

/** A sketch would leave out parameters that are neither a schema nor the short form. */
function checkParameters({ name, parameters }: ToolSchema): void {
  if (Object.keys(parameters).every((key) => RULES.includes(key))) return;
  readParameters(parameters, (problem) => {
    throw new InputError(`In the tool "${name}", parameters${problem}`);
  });
}

/** Adds each tool's line, and a line for each name that it uses, to the system message. */
export function describeTools(messages: readonly Message[], tools: readonly ToolSchema[]): readonly Message[] {
  if (tools.length === 0) return messages;
  tools.forEach(checkParameters);
  const lines = tools.flatMap((tool) => [
    `${usage(tool)} ${tool.description.replace(/\s+/g, ' ')}`.trim(),
    ...sketchNames(tool.parameters).map((line) => `  ${line}`),
  ]);
  const list = ['Tools:', ...lines].join('\n');
  if (messages[0]?.role !== 'system') return [{ role: 'system', content: list }, ...messages];
  const { content } = messages[0];
  return [{ role: 'system', content: content ? `${content}\n${list}` : list }, ...messages.slice(1)];
}

/** Calls become text, and each run of tool replies becomes one user turn. */
export function asText(messages: readonly Message[], tools: readonly ToolSchema[]): Message[] {
  const result: Message[] = [];
  messages.forEach(({ toolCalls = [], ...message }, i) => {
    if (message.role !== 'tool') {
      const parts = [message.content, ...toolCalls.map((call) => writeCall(call, tools))];
      result.push({ ...message, content: parts.filter(Boolean).join('\n') });
    } else if (messages[i - 1]?.role === 'tool') result[result.length - 1].content += `\n\n${message.content}`;
    else result.push({ role: 'user', content: message.content });
  });
  return result;
}

/** Only the tags of `tools` are calls. All other markup is text. */
export function parseTextCalls(text: string, tools: readonly ToolSchema[]): Action {
  const tags = new RegExp(`</?(${anyOf(tools.map((tool) => tool.name))})(?:>|(?=[\\s/]|$))`, 'g');
  const toolCalls: ToolCall[] = [];
  let content = '';
  let position = 0;
  for (let tag = tags.exec(text); tag; tag = tags.exec(text)) {
    const name = tag[1];
    const tool = tools.find((candidate) => candidate.name === name) as ToolSchema;
    const end = text.indexOf(`</${name}>`, tags.lastIndex);
    if (tag[0] !== `<${name}>` || end < 0) return malformed(text, `Write the call as ${usage(tool)}`);
    const body = text.slice(tags.lastIndex, end);
    const parameter = soleString(tool.parameters);
    const args = parameter === undefined ? readObject(body.trim() || '{}') : { [parameter]: body };
    if (!args) return malformed(text, `The arguments are not a JSON object. Write ${usage(tool)}`);
    toolCalls.push({ name, arguments: args });
    content += text.slice(position, tag.index);
    position = end + `</${name}>`.length;
    tags.lastIndex = position;
  }
  return toolCalls.length ? { content: (content + text.slice(position)).trim(), toolCalls } : { content: text };
}

function writeCall(call: ToolCall, tools: readonly ToolSchema[]): string {
  const json = argumentsJson(call);
  const close = `</${call.name}>`;
  const tool = tools.find(({ name }) => name === call.name);
  const parameter = tool && soleString(tool.parameters);
  if (parameter === undefined)
    return `<${call.name}>${compactJson(json).replaceAll(close, `<\\${close.slice(1)}`)}${close}`;
  const { [parameter]: text, ...others } = readObject(json) as JsonObject;
  if (typeof text !== 'string' || text.includes(close) || Object.keys(others).length > 0) {
    throw new InputError(
      `A call to "${call.name}" cannot be written with the arguments ${json.slice(0, 80)}. ` +
        `Give only "${parameter}", as a string without ${close} in it.`,
    );
  }
  return `<${call.name}>${text}${close}`;
}

function usage({ name, parameters }: ToolSchema): string {
  return `<${name}>${sketchArguments(parameters)}</${name}>`;
}
