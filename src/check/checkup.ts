/** The check before training, as far as it needs no weights. `trial.ts` has the rest. */
import type { RunConfig } from '../core/config';
import type { Environment } from '../core/environment';
import { isInputError } from '../core/errors';
import type { WarningEvent } from '../core/events';
import { buildEnvironment } from '../envs';
import { descriptorOf } from '../envs/list';
import { weightsOf } from '../rl/rewards';
import { type CheckResult, checkEnvironment, checkRoom, noteText, openingOf } from '../rollout/dry-run';
import * as soundness from '../rollout/soundness';
import { accessFor, NOT_REPRODUCIBLE } from '../run/access';
import { checkKeepsSkills } from '../run/file-needs';
import { NOTHING_TO_JUDGE } from '../run/judge';
import type { Job } from '../run/session';
import { checkCombination } from '../settings/combinations';
import { checkModel } from './model';
import { Printed } from './printed';
import { prompts } from './prompts';

export type Finding = soundness.Finding;
export type Report = (finding: Finding) => void;

function unusableReward(all: readonly soundness.Played[], { reward }: RunConfig): Finding | undefined {
  const outcome = all.find(({ idle }) => idle)?.idle?.outcome;
  if (outcome && reward.judge && !outcome.answer) return { name: 'rewards', status: 'fail', text: NOTHING_TO_JUDGE };
  const known = ['reward', ...Object.keys(outcome?.metrics ?? {}), ...(reward.judge ? ['semantic'] : [])];
  const unknown = [...weightsOf(reward.parts).keys()].find((name) => !known.includes(name));
  if (!outcome || unknown === undefined) return undefined;
  return {
    name: 'rewards',
    status: 'fail',
    text: `reward.parts names "${unknown}". Choose from: ${known.join(', ')}.`,
  };
}

type Checked = Pick<Job, 'config' | 'dataset' | 'platform'>;

export interface Checkup extends CheckResult {
  /** One task's opening, decoded from the tokens that the model reads. */
  prompt?: string;
  /** Whether that opening offers tools. */
  hasTools?: boolean;
}

/** The checks that need the model's tokenizer. */
async function checkPrompts(
  { config, platform }: Checked,
  environment: Environment,
  report: Report,
  played?: readonly soundness.Played[],
): Promise<Pick<Checkup, 'prompt' | 'hasTools'>> {
  const chat = await checkModel(config, platform, report);
  if (!chat) return {};
  try {
    await checkRoom(environment, chat, config.rollout);
    if (played) report(await soundness.context(played, environment, chat, config.rollout, mustFit(config)));
  } catch (error) {
    if (!isInputError(error)) throw error;
    report({ name: 'context', status: 'fail', text: error.message });
  }
  const task = played ? played.find(({ idle }) => idle)?.task : (await environment.tasks('train'))[0];
  const opening = task && (await openingOf(environment, task));
  if (!opening) return {};
  return { prompt: chat.decode(chat.begin(opening.messages, opening.tools)), hasTools: opening.tools !== undefined };
}

function mustFit({ env, warmStart }: RunConfig): boolean {
  return !descriptorOf(env).longSolutions || (warmStart.demonstrations > 0 && warmStart.source === 'solutions');
}

async function reportNotes(environment: Environment, report: Report): Promise<void> {
  for (const note of (await environment.notes?.()) ?? [])
    report({ name: note.about ?? 'data', status: 'warn', text: noteText(note) });
}

/** For an environment that we wrote, where only the user's data is in doubt. */
export async function runShortCheckup(checked: Checked, report: Report): Promise<Checkup> {
  checkCombination(checked.config);
  const environment = buildEnvironment(checked.config, checked.dataset);
  const counts = await checkEnvironment(environment);
  await reportNotes(environment, report);
  return { ...counts, ...(await checkPrompts(checked, environment, report)) };
}

/** Reports each finding as it is made. It reads none of the model's weights. */
export async function runCheckup(checked: Checked, report: Report): Promise<Checkup> {
  const { config, dataset, platform } = checked;
  checkCombination(config);
  await checkKeepsSkills(config, platform);
  const printed = new Printed();
  const warnings: WarningEvent[] = [];
  const access = accessFor({ config, platform, emit: (warning) => warnings.push(warning) });
  const environment = buildEnvironment(config, dataset, access && { ...access, print: printed.add });
  const all = await soundness.playAll(environment).finally(() => {
    if (printed.count > 0) report({ name: 'console', status: 'note', text: printed.text });
  });
  report(soundness.faults(all));
  if (soundness.gaveUp(all)) return soundness.countsOf(all);
  const asking = warnings.find(({ code }) => code === NOT_REPRODUCIBLE);
  if (asking) report({ name: 'determinism', status: 'warn', text: asking.message });
  else report(await soundness.determinism(all, buildEnvironment(config, dataset, access)));
  report(soundness.solutions(all, config));
  report(await prompts(all, environment));
  report(soundness.idling(all));
  report(soundness.overlap(all));
  const unusable = unusableReward(all, config);
  if (unusable) report(unusable);
  await reportNotes(environment, report);
  return { ...soundness.countsOf(all), ...(await checkPrompts(checked, environment, report, all)) };
}
