/** A model's chat format: messages to tokens and back, by appending only. See docs/concepts/chat-formats.md. */
import type { ChatFiles, ChatFormat } from '../core/chat';
import type { RunConfig } from '../core/config';
import type { Message, ToolSchema } from '../core/environment';
import { clip } from './clip';
import type { Dialect } from './dialect';
import { learnFormat } from './learn';
import { withoutInventedTurns } from './plain';
import type { Vocabulary } from './vocabulary';

export function createChatFormat(files: ChatFiles, options: RunConfig['chat']): ChatFormat {
  const { vocabulary, withoutTools, withTools, stopTokens, isPlain } = learnFormat(files, options);
  const dialectFor = (usesTools: unknown): Dialect => (usesTools ? withTools : withoutTools);
  const isFinished = (turn: Int32Array): boolean => stopTokens.includes(turn[turn.length - 1]);
  const markedTurn = (text: string): string => {
    const stop = stopTokens.map((id) => vocabulary.control(id)).find((token) => token && text.endsWith(token));
    return vocabulary.mark(stop ? text.slice(0, -stop.length) : text);
  };
  const read = (turn: string, tools: readonly ToolSchema[]): Message =>
    dialectFor(tools.length).parse(isPlain ? withoutInventedTurns(turn) : turn, tools);

  return {
    stopTokens,
    thinking: withTools.thinking,

    begin: (messages, tools = []) =>
      Int32Array.from(vocabulary.encodeMarked(dialectFor(tools.length).opening(messages, tools))),

    extend(turn, reply) {
      const dialect = dialectFor(reply.some(({ role }) => role === 'tool'));
      const ids = vocabulary.encodeMarked(dialect.continuation(reply));
      // Whichever stop token the model chose stands in for the template's own.
      return Int32Array.from(isFinished(turn) ? ids.slice(1) : ids);
    },

    parse: (turn, tools = []) => read(vocabulary.decodeMarked(isFinished(turn) ? turn.subarray(0, -1) : turn), tools),

    parseText: (text, tools = []) => read(markedTurn(text), tools),

    interpret: (action, tools = []) => dialectFor(tools.length).interpret(action, markedTurn(action.content), tools),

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
