import { createChatFormat } from '../chat';
import { readChatFiles } from '../chat/read-files';
import type { ChatFormat } from '../core/chat';
import type { RunConfig } from '../core/config';
import type { Platform } from './platform';

/** Of the run's model. It reads the tokenizer and the template, and no weights. */
export async function chatFormatOf(config: RunConfig, platform: Pick<Platform, 'openModel'>): Promise<ChatFormat> {
  return createChatFormat(await readChatFiles(await platform.openModel(config.model, config.revision)), config.chat);
}
