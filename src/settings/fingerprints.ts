/** Hashes by which a trainer knows that a server has what it expects, and by which runs are told apart. */
import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex, utf8ToBytes } from '@noble/hashes/utils.js';
import type { ChatFiles } from '../core/chat';
import type { RunConfig } from '../core/config';
import type { Dataset } from '../core/dataset';
import type { JsonObject } from '../core/json';
import type { ModelHashes } from '../core/model-source';
import { descriptorOf } from '../envs/list';
import { OPTION_TYPES } from '../envs/option-types';
import { datasetSha256 } from './resume';

export const digest = (text: string): string => bytesToHex(sha256(utf8ToBytes(text)));

/** Exports carry fingerprints, so these are always counted, in this order. Of later options, only the environment's own are. */
const FIRST_OPTIONS = [
  'name',
  'source',
  'url',
  'sessions',
  'observation',
  'system',
  'taskIds',
  'deployment',
  'scenarios',
  'actions',
  'briefing',
  'naming',
  'collateral',
  'results',
  'passageWords',
];

/** What decides the tasks and their rewards. Where a file lies is no part of that, nor are a warm start's chats. */
export function environmentSha256({ env, reward }: RunConfig, dataset: Dataset): string {
  const { mode, parts } = reward;
  const names = [...FIRST_OPTIONS, ...Object.keys(descriptorOf(env).options(OPTION_TYPES))];
  const options = Object.fromEntries(names.map((name) => [name, (env as JsonObject)[name]]));
  return digest(JSON.stringify([options, mode, parts, datasetSha256({ ...dataset, chats: [] })]));
}

export function tokenizerSha256({ tokenizer }: ChatFiles): string {
  return digest(tokenizer.replace(/^\uFEFF/, ''));
}

/** Two runs with equal settings may still differ in these. */
export function contentsOf({ env }: RunConfig, modelHashes?: ModelHashes): { environment?: string; model?: string } {
  return { environment: env.source && digest(env.source), model: modelHashes && digest(JSON.stringify(modelHashes)) };
}
