import type { ChatFiles } from '../core/chat';
import { InputError } from '../core/errors';
import { type ModelSource, TOOL_TEMPLATE_FILE } from '../core/model-source';

/** The files that may hold a chat template. An adapter may have them too. */
export async function readTemplateFiles(
  source: ModelSource,
): Promise<Pick<ChatFiles, 'tokenizerConfig' | 'chatTemplate' | 'toolTemplate'>> {
  return {
    tokenizerConfig: await source.text('tokenizer_config.json'),
    chatTemplate: await source.text('chat_template.jinja'),
    toolTemplate: await source.text(TOOL_TEMPLATE_FILE),
  };
}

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
    ...(await readTemplateFiles(source)),
    generationConfig: await source.text('generation_config.json'),
  };
}
