/** The small files of a model as transformers saves it, set to prompt and to stop as in training. */
import { trainingTemplate } from '../chat/training-template';
import type { ChatFiles } from '../core/chat';
import type { RunConfig } from '../core/config';
import type { JsonObject } from '../core/json';
import { type Sink, writeJson, writeText } from './sink';

/** The text has been checked by the time that a chat format was made from it. */
const parsed = (text = '{}'): JsonObject => JSON.parse(text.replace(/^\uFEFF/, ''));

export async function writeChatFiles(sink: Sink, files: ChatFiles, options: RunConfig['chat']): Promise<void> {
  const { template, stopTokens } = trainingTemplate(files, options);
  await writeText(sink, 'tokenizer.json', files.tokenizer);
  // In both places, since programs differ in which they read.
  await writeText(sink, 'chat_template.jinja', template);
  await writeJson(sink, 'tokenizer_config.json', { ...parsed(files.tokenizerConfig), chat_template: template });
  // The base's own sampling settings, such as a repetition penalty, were no part of training.
  const { bos_token_id, pad_token_id } = parsed(files.generationConfig);
  await writeJson(sink, 'generation_config.json', { bos_token_id, pad_token_id, eos_token_id: stopTokens });
}

export function writeModelConfig(sink: Sink, { modelConfig }: ChatFiles): Promise<void> {
  return writeJson(sink, 'config.json', { ...parsed(modelConfig), torch_dtype: 'float32', dtype: 'float32' });
}
