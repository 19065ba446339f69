/** From a corpus's conversations to a tokenizer, and to sequences to learn. */
import { asText, describeTools } from '../chat/text-tools';
import type { ChatFormat } from '../core/chat';
import type { Conversation, Corpus } from '../core/corpus';
import type { Sequence } from '../core/policy';
import { derive } from '../core/seed';
import type { Recipe } from './recipe';
import { type TrainedTokenizer, trainTokenizer } from './tokenizer';

export async function tokenizerFor(corpus: Corpus, recipe: Recipe, signal: AbortSignal): Promise<TrainedTokenizer> {
  const texts: string[] = [];
  for (let index = 0; index < recipe.tokenizerSample; index++) {
    signal.throwIfAborted();
    const { messages, tools = [] } = await corpus(derive(recipe.seed, 'tokenizer', index));
    texts.push(...asText(describeTools(messages, tools), tools).map(({ content }) => content));
  }
  return trainTokenizer(texts, recipe.vocabulary);
}

/** The tokens that a rollout would have had. Only the assistant's are targets. */
export function exampleOf({ messages, tools }: Conversation, chat: ChatFormat): Sequence {
  const tokens: number[] = [];
  const targets: number[] = [];
  let turn: Int32Array | undefined;
  let from = 0;
  messages.forEach((message, index) => {
    if (message.role !== 'assistant') return;
    const before = messages.slice(from, index);
    tokens.push(...(turn ? chat.extend(turn, before) : chat.begin(before, tools)));
    turn = chat.write(message, tools);
    for (const token of turn) targets.push(tokens.push(token) - 1);
    from = index + 1;
  });
  return { tokens: Int32Array.from(tokens), targets: Int32Array.from(targets) };
}
