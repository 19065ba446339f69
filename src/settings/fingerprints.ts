/** How a trainer elsewhere tells that a server has the environment and the tokenizer that it expects. */
import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex, utf8ToBytes } from '@noble/hashes/utils.js';
import type { ChatFiles } from '../core/chat';
import type { RunConfig } from '../core/config';
import type { Dataset } from '../core/dataset';
import { datasetSha256 } from './resume';

const digest = (text: string): string => bytesToHex(sha256(utf8ToBytes(text)));

/** What decides the tasks and their rewards. Where a file lies is no part of that, nor are a warm start's chats. */
export function environmentSha256({ env, reward }: RunConfig, dataset: Dataset): string {
  const { mode, parts } = reward;
  return digest(JSON.stringify([{ ...env, file: undefined }, mode, parts, datasetSha256({ ...dataset, chats: [] })]));
}

export function tokenizerSha256({ tokenizer }: ChatFiles): string {
  return digest(tokenizer.replace(/^\uFEFF/, ''));
}
