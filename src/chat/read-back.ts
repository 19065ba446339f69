/** Writes a turn that no model sampled, and reads it back as if one had, so that nothing is lost on the way to tokens. */
import type { ChatFormat } from '../core/chat';
import type { Message, ToolSchema } from '../core/environment';
import { argumentsJson } from './calls';

export interface WrittenTurn {
  tokens: Int32Array;
  /** The message, with the reasoning and the calls that its content spells out in their own fields. */
  meant: Message;
  /** The first part of `meant` that the tokens do not give back. */
  lost?: { part: string; meant: string; read: string };
}

/** As far as a model could tell them apart. A tokenizer may normalise, and a template may trim. */
function partsOf({ content, toolCalls = [], reasoning = '' }: Message): Record<string, string> {
  const calls = toolCalls.map((call) => `${call.name}(${JSON.stringify(JSON.parse(argumentsJson(call)))})`);
  const parts = { calls: calls.join(' '), text: content, reasoning };
  return Object.fromEntries(Object.entries(parts).map(([part, text]) => [part, text.normalize('NFC').trim()]));
}

/** A chat may call tools that it does not list, and a call is only read back as one if its tool is known. */
function withUnlisted(tools: readonly ToolSchema[], { toolCalls = [] }: Message): ToolSchema[] {
  const unlisted = toolCalls.filter(({ name }) => !tools.some((tool) => tool.name === name));
  return [...tools, ...unlisted.map(({ name }) => ({ name, description: '', parameters: {} }))];
}

/** A message is written as it stands where that reads back right, so that its text keeps its order and its spaces. */
export function writeAsMeant(chat: ChatFormat, message: Message, tools: readonly ToolSchema[]): WrittenTurn {
  const meant = chat.interpret(message, tools);
  const wanted = partsOf(chat.thinking === 'on' ? meant : { ...meant, reasoning: undefined });
  const write = (action: Message): WrittenTurn => {
    const tokens = chat.write(action, tools);
    const read = partsOf(chat.parse(tokens, withUnlisted(tools, meant)));
    const part = Object.keys(wanted).find((name) => wanted[name] !== read[name]);
    return { tokens, meant, ...(part && { lost: { part, meant: wanted[part], read: read[part] } }) };
  };
  const asItStands = write(message);
  return asItStands.lost ? write(meant) : asItStands;
}
