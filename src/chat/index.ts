/** A model's chat format: messages to tokens and back, by appending only. See docs/chat-formats.md. */
import type { ChatFiles, ChatFormat } from '../core/chat';
import type { RunConfig } from '../core/config';
import type { Message, ToolSchema } from '../core/environment';
import { InputError } from '../core/errors';
import { clip } from './clip';
import { Dialect } from './dialect';
import { type ChatSettings, readChatFiles, type TemplateSource } from './files';
import { PLAIN_TEMPLATE, withoutInventedTurns } from './plain';
import { Renderer } from './renderer';
import { Vocabulary } from './vocabulary';

export function createChatFormat(files: ChatFiles, options: RunConfig['chat']): ChatFormat {
  const settings = readChatFiles(files);
  const vocabulary = new Vocabulary(settings.tokenizer);
  const eosIds = [vocabulary.idOf(settings.namedTokens.eos_token) ?? [], settings.eosIds].flat();

  const template = options.format === 'plain' ? undefined : settings.template;
  const variables = template
    ? { ...settings.namedTokens, enable_thinking: options.thinking }
    : plainTokens(vocabulary, eosIds);
  const learn = (source: TemplateSource): Dialect =>
    new Dialect(new Renderer(source, variables, vocabulary.shield), vocabulary);
  const withoutTools = learn(template ?? PLAIN_TEMPLATE);
  const withTools = template && settings.toolTemplate ? learn(settings.toolTemplate) : withoutTools;
  const dialectFor = (usesTools: unknown): Dialect => (usesTools ? withTools : withoutTools);

  const endsOfTurn = [withoutTools, withTools].flatMap(({ endOfTurn }) => vocabulary.encodeMarked(endOfTurn));
  const stopTokens = [...new Set([...endsOfTurn, ...eosIds])];
  const isFinished = (turn: Int32Array): boolean => stopTokens.includes(turn[turn.length - 1]);
  const read = (turn: string, tools: readonly ToolSchema[]): Message =>
    dialectFor(tools.length).parse(template ? turn : withoutInventedTurns(turn), tools);

  return {
    stopTokens,

    begin: (messages, tools = []) =>
      Int32Array.from(vocabulary.encodeMarked(dialectFor(tools.length).opening(messages, tools))),

    extend(turn, reply) {
      const dialect = dialectFor(reply.some(({ role }) => role === 'tool'));
      const ids = vocabulary.encodeMarked(dialect.continuation(reply));
      // Whichever stop token the model chose stands in for the template's own.
      return Int32Array.from(isFinished(turn) ? ids.slice(1) : ids);
    },

    parse: (turn, tools = []) => read(vocabulary.decodeMarked(isFinished(turn) ? turn.subarray(0, -1) : turn), tools),

    parseText(text, tools = []) {
      const stop = stopTokens.map((id) => vocabulary.control(id)).find((token) => token && text.endsWith(token));
      return read(vocabulary.mark(stop ? text.slice(0, -stop.length) : text), tools);
    },

    write(action, tools = []) {
      const dialect = dialectFor(tools.length || action.toolCalls?.length);
      return Int32Array.from(encodeAfter(vocabulary, dialect.context, dialect.turn(action, tools)));
    },

    clip: (text, maxTokens) => clip(text, maxTokens, (part) => vocabulary.encodeText(part).length),

    decode: (tokens) => vocabulary.decode(tokens),
  };
}

/** The tokens that `text` has after `context`, unless that would merge it with tokens that are already there. */
function encodeAfter(vocabulary: Vocabulary, context: string, text: string): number[] {
  const before = vocabulary.encodeMarked(context);
  const whole = vocabulary.encodeMarked(context + text);
  return before.every((id, i) => whole[i] === id) ? whole.slice(before.length) : vocabulary.encodeMarked(text);
}

function plainTokens(vocabulary: Vocabulary, eosIds: readonly number[]): ChatSettings['namedTokens'] {
  const eos = eosIds.map((id) => vocabulary.control(id)).find(Boolean);
  if (eos) return { bos_token: vocabulary.documentStart(), eos_token: eos };
  throw new InputError(
    'The plain format ends a turn with the end-of-text token, and this model names none. ' +
      'Set eos_token in tokenizer_config.json, or eos_token_id in config.json, to one of the added_tokens of tokenizer.json.',
  );
}
