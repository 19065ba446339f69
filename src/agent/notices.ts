/** What a chat tells its user beside the agent's own words. */
import type { AgentSpec } from '../core/agent-spec';
import type { ChatFormat } from '../core/chat';
import { isBundledName } from '../store/bundled';
import type { Exchange } from './exchange';
import type { AgentModel } from './model';

const MOST_WORDS = 6;

/** A bundled tokenizer has one token for each word of its corpus, with the space before a lower-case one. */
function unknownWords(text: string, chat: ChatFormat): string[] {
  const lengthOf = (content: string): number => chat.begin([{ role: 'user', content }]).length;
  const oneToken = lengthOf('a');
  const words = [...new Set(text.match(/[\p{L}\p{M}\p{N}_]+/gu))];
  return words.filter((word) => [word, ` ${word}`].every((spelling) => lengthOf(spelling) > oneToken));
}

export function noticesOn(text: string, { config, chat }: AgentModel, [example]: readonly string[]): string[] {
  const unknown = isBundledName(config.model) ? unknownWords(text, chat) : [];
  if (unknown.length === 0) return [];
  const listed = unknown.slice(0, MOST_WORDS).map((word) => `"${word}"`);
  return [
    `This tiny model knows only the words of its own world, and cannot read ${listed.join(', ')}${unknown.length > MOST_WORDS ? ' and more' : ''}. Ask something like: ${example}`,
  ];
}

export function forgotten({ maxTokens }: AgentSpec['limits']): string {
  return `The conversation has filled the agent's ${maxTokens} tokens, so it has forgotten the earlier messages. Raise rollout.maxTokens for longer ones.`;
}

export function noticesAfter({ messages, stop }: Omit<Exchange, 'history'>, limits: AgentSpec['limits']): string[] {
  if (stop === 'turns') return [`The agent has used its ${limits.maxTurns} turns for this message (rollout.maxTurns).`];
  if (stop === 'context') return [`The agent has filled its ${limits.maxTokens} tokens (rollout.maxTokens).`];
  return messages.at(-1)?.truncated ? ['The agent ran out of tokens within its turn (rollout.maxTurnTokens).'] : [];
}
