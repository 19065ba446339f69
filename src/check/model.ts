/** Whether a model can be trained, as far as its config, tokenizer and chat template tell. */
import { createChatFormat } from '../chat';
import { readChatFiles } from '../chat/read-files';
import type { ChatFiles, ChatFormat } from '../core/chat';
import type { RunConfig } from '../core/config';
import { isInputError, messageOf } from '../core/errors';
import type { ModelSource } from '../core/model-source';
import { descriptorOf } from '../envs/list';
import { parseShape } from '../model/shape';
import type { Finding } from '../rollout/soundness';
import type { Platform } from '../run/platform';
import { cannotReadOwnText } from '../settings/presets';
import { isBundledName } from '../store/bundled';

/** Returns the model's chat format, if it has one. Files that cannot be downloaded just now are only a warning. */
export async function checkModel(
  config: RunConfig,
  platform: Pick<Platform, 'openModel'>,
  report: (finding: Finding) => void,
): Promise<ChatFormat | undefined> {
  const fail = (error: unknown): void => report({ name: 'model', status: 'fail', text: messageOf(error) });
  const unreadable = descriptorOf(config.env).origin === 'file' && cannotReadOwnText(config.model);
  if (unreadable) report({ name: 'model', status: 'warn', text: unreadable });
  let source: ModelSource | undefined;
  let files: ChatFiles;
  try {
    source = await platform.openModel(config.model, config.revision);
    files = await readChatFiles(source);
  } catch (error) {
    const needsNoDownload = source ? source.hashes !== undefined : isBundledName(config.model);
    if (needsNoDownload) fail(error);
    else
      report({ name: 'context', status: 'warn', text: `Not checked, for want of the tokenizer: ${messageOf(error)}` });
    return undefined;
  }
  let chat: ChatFormat | undefined;
  try {
    chat = createChatFormat(files, config.chat);
    parseShape(files.modelConfig, source.name);
  } catch (error) {
    if (!isInputError(error)) throw error;
    fail(error);
  }
  return chat;
}
