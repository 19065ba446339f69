import type { ChatFiles } from '../core/chat';
import { InputError } from '../core/errors';
import type { ModelSource } from '../core/model-source';

export async function readChatFiles(source: ModelSource): Promise<ChatFiles> {
  const required = async (file: string): Promise<string> => {
    const text = await source.text(file);
    if (text === undefined)
      throw new InputError(`${source.name} has no ${file}. Give a model as transformers saves it, with its tokenizer.`);
    return text;
  };
  return {
    modelConfig: await required('config.json'),
    tokenizer: await required('tokenizer.json'),
    tokenizerConfig: await source.text('tokenizer_config.json'),
    chatTemplate: await source.text('chat_template.jinja'),
    generationConfig: await source.text('generation_config.json'),
  };
}
