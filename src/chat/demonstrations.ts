/** Users' chats as a warm start imitates them. A turn is refused unless the model could have meant it by its tokens. */
import type { ChatFormat } from '../core/chat';
import type { Conversation } from '../core/corpus';
import type { Message, Note, ToolCall, ToolSchema } from '../core/environment';
import { InputError, isInputError } from '../core/errors';
import { type Json, type JsonObject, objectIn } from '../core/json';
import type { Sequence } from '../core/policy';
import { type ArgumentCheck, argumentCheck } from '../core/tool-arguments';
import { argumentsJson } from './calls';
import { exampleOf } from './example';
import { type WrittenTurn, writeAsMeant } from './read-back';

/** A schema with a part that cannot be enforced still says which arguments it needs. */
function checkFor(parameters: JsonObject): ArgumentCheck {
  try {
    return argumentCheck(parameters);
  } catch {
    const hasDefault = (name: Json): boolean => 'default' in objectIn(objectIn(parameters.properties)[String(name)]);
    const required = Array.isArray(parameters.required) ? parameters.required.filter((name) => !hasDefault(name)) : [];
    return (args) => {
      const missing = required.find((name) => !Object.hasOwn(args, String(name)));
      return missing === undefined ? { args } : { problem: `"${missing}" is missing` };
    };
  }
}

function mistakeIn(call: ToolCall, tools: readonly ToolSchema[]): string | undefined {
  if (tools.length === 0) return undefined;
  const tool = tools.find(({ name }) => name === call.name);
  if (!tool) return `it calls "${call.name}", which is not among the chat's tools. Add the tool, or mend the call.`;
  const checked = checkFor(tool.parameters)(JSON.parse(argumentsJson(call)));
  if ('problem' in checked)
    return `its call of "${call.name}" does not fit the tool: ${checked.problem}. Mend one of them.`;
}

/** From a little before the first place where the two differ. */
function excerpts(a: string, b: string): string[] {
  let same = 0;
  while (same < a.length && a[same] === b[same]) same++;
  const from = Math.max(0, same - 20);
  return [a, b].map((text) => JSON.stringify(`${from > 0 ? '…' : ''}${text.slice(from, from + 80)}`));
}

/** It takes the chat from this turn on. A mistake that is answered with an error is there to show how to recover. */
function problemWith(
  { meant, lost }: WrittenTurn,
  [given, ...after]: readonly Message[],
  tools: readonly ToolSchema[],
  chat: ChatFormat,
): string | undefined {
  const isAnswered = (call: number): boolean => /^\W*error/i.test(after[call]?.content ?? '');
  if (meant.malformed !== undefined && !isAnswered(0))
    return `its content cannot be read as a turn. ${meant.malformed}`;
  if (meant.reasoning && !given.reasoning && chat.thinking === 'off')
    return 'its content has reasoning, and the model is prompted not to think. Set chat.thinking=true, or remove the reasoning.';
  if (lost) {
    const [written, read] = excerpts(lost.meant, lost.read);
    return `in this model's format, its ${lost.part} ${written} would be read back as ${read}. Change the turn, or leave the chat out.`;
  }
  return meant.toolCalls?.map((call, index) => (isAnswered(index) ? undefined : mistakeIn(call, tools))).find(Boolean);
}

function demonstrationOf(conversation: Conversation, chat: ChatFormat, number: number): Sequence {
  const { messages, tools = [] } = conversation;
  let place = `Chat ${number} of the data`;
  try {
    return exampleOf(conversation, chat, (message, index) => {
      place = `Chat ${number} of the data, message ${index + 1}`;
      const turn = writeAsMeant(chat, message, tools);
      const problem = problemWith(turn, messages.slice(index), tools, chat);
      if (problem) throw new InputError(problem);
      return turn.tokens;
    });
  } catch (error) {
    throw isInputError(error) ? new InputError(`${place}: ${error.message}`) : error;
  }
}

export function demonstrationsOf(chats: readonly Conversation[], chat: ChatFormat): Sequence[] {
  return chats.map((conversation, index) => demonstrationOf(conversation, chat, index + 1));
}

/** What the model will not be shown. */
export function notesOnChats(chats: readonly Conversation[], chat: ChatFormat): Note[] {
  const note = (has: (conversation: Conversation) => boolean, text: string): Note[] => {
    const details = chats.flatMap((conversation, index) => (has(conversation) ? `Chat ${index + 1}` : []));
    return details.length > 0 ? [{ text, details }] : [];
  };
  return [
    ...note(
      ({ messages }) => chat.thinking !== 'on' && messages.some(({ reasoning }) => reasoning),
      chat.thinking === 'off'
        ? 'The reasoning in these chats is left out. To train on it, set chat.thinking=true.'
        : 'The reasoning in these chats is left out, because the model’s chat template has no place for it.',
    ),
    ...note(
      ({ messages, tools }) => !tools && messages.some(({ toolCalls }) => toolCalls),
      'These chats call tools and list none, so their prompts show no tool and their calls are not checked. Add "tools".',
    ),
  ];
}
