/** The check before training, as far as it needs no weights. `trial.ts` has the rest. */
import { createChatFormat } from '../chat';
import type { ChatFormat } from '../core/chat';
import type { RunConfig } from '../core/config';
import { messageOf } from '../core/errors';
import { buildEnvironment } from '../envs';
import { weightsOf } from '../rl/rewards';
import type { CheckResult } from '../rollout/dry-run';
import * as soundness from '../rollout/soundness';
import { readChatFiles } from './chat-files';
import { checkCombination } from './methods';
import { cannotReadOwnText } from './presets';
import type { Job } from './session';

export type Finding = soundness.Finding;
export type Report = (finding: Finding) => void;

function unknownParts(all: readonly soundness.Played[], { reward }: RunConfig): Finding | undefined {
  const outcome = all.find(({ idle }) => idle)?.idle?.outcome;
  const known = ['reward', ...Object.keys(outcome?.metrics ?? {}), ...(reward.judge ? ['semantic'] : [])];
  const unknown = [...weightsOf(reward.parts).keys()].find((name) => !known.includes(name));
  if (!outcome || unknown === undefined) return undefined;
  return {
    name: 'rewards',
    status: 'fail',
    text: `reward.parts names "${unknown}". Choose from: ${known.join(', ')}.`,
  };
}

/** Reports each finding as it is made. Of the model it reads only the tokenizer and the chat template. */
export async function runCheckup(
  { config, dataset, platform }: Pick<Job, 'config' | 'dataset' | 'platform'>,
  report: Report,
): Promise<CheckResult> {
  checkCombination(config);
  const environment = buildEnvironment(config, dataset, platform.serverAccess);
  const all = await soundness.playAll(environment);
  report(soundness.faults(all));
  report(await soundness.determinism(all, buildEnvironment(config, dataset, platform.serverAccess)));
  report(soundness.solutions(all, config));
  report(soundness.idling(all));
  report(soundness.overlap(all));
  const parts = unknownParts(all, config);
  if (parts) report(parts);
  const unreadable = config.env.name === 'own' && cannotReadOwnText(config.model);
  if (unreadable) report({ name: 'model', status: 'warn', text: unreadable });
  let chat: ChatFormat | undefined;
  try {
    chat = createChatFormat(await readChatFiles(await platform.openModel(config.model, config.revision)), config.chat);
  } catch (error) {
    report({ name: 'context', status: 'warn', text: `Not checked, for want of the tokenizer: ${messageOf(error)}` });
  }
  if (chat) report(await soundness.context(all, environment, chat, config.rollout));
  return soundness.countsOf(all);
}
