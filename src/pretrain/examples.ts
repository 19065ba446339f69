/** From a corpus's conversations to a tokenizer. */
import { asText, describeTools } from '../chat/text-tools';
import type { Corpus } from '../core/corpus';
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
