import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { randomModel } from './random-model';
import { tinyChatFiles } from './tiny-chat';

/** Makes `folder`, with a random model and the tiny tokenizer in it. `config` overrides fields of its config.json. */
export function writeTinyModel(folder: string, config = {}) {
  const { tokenizer, tokenizerConfig } = tinyChatFiles();
  const files = { ...randomModel(config), 'tokenizer.json': tokenizer, 'tokenizer_config.json': tokenizerConfig };
  mkdirSync(folder);
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
}
