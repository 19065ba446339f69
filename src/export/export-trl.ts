/** A run as a folder in which TRL goes on training it. See docs/guides/trl.md. */
import type { RunConfig } from '../core/config';
import type { Dataset } from '../core/dataset';
import { InputError } from '../core/errors';
import { buildUnconnected } from '../envs';
import { descriptorOf } from '../envs/list';
import { METHODS } from '../rl/registry';
import { openingOf } from '../rollout/dry-run';
import type { StepChoice } from '../run/chosen-step';
import { outlineOfFile } from '../run/file-needs';
import { environmentSha256 } from '../settings/fingerprints';
import { isImportedName } from '../store/browser/imported-models';
import { checkSameData, type Exporting, exportModel } from './export-model';
import { BASE_FOLDER } from './peft';
import { type Sink, writeJson, writeText } from './sink';
import { TRL_FILES } from './trl/files';
import { trlReadme } from './trl/readme';
import { trainerSettings } from './trl/settings';

const ADAPTER_FOLDER = 'adapter';

/** For `rehearse serve --config`. It names no revision, which would be wrong for another `--model`. */
function serverSettings({ model, columns, env, chat, rollout, reward, endpoint }: RunConfig): object {
  const { mode, parts, judge } = reward;
  return {
    model: isImportedName(model) ? `./${ADAPTER_FOLDER}/${BASE_FOLDER}` : model,
    columns,
    env: {
      ...env,
      file: descriptorOf(env).origin === 'file' ? (env.file?.split(/[\\/]/).at(-1) ?? 'environment.ts') : undefined,
    },
    chat,
    rollout,
    reward: { mode, parts, judge },
    ...((judge || (descriptorOf(env).origin === 'file' && endpoint.url !== undefined)) && { endpoint }),
  };
}

/** A task's data holds its ground truth, and stays on the server. */
async function taskLines({ config, platform }: Exporting, dataset: Dataset): Promise<string> {
  const environment = buildUnconnected(config, dataset, platform.serverAccess);
  const lines: string[] = [];
  for (const [index, task] of (await environment.tasks('train')).slice(0, config.trainTasks).entries()) {
    // A task that cannot be opened is a fault when it is played, as it is in training.
    const opening = await openingOf(environment, task).catch(() => undefined);
    lines.push(`${JSON.stringify({ split: 'train', index, prompt: opening?.messages.at(-1)?.content })}\n`);
  }
  return lines.join('');
}

/** No run says that it was trusted, but one that must start its MCP server was. */
async function needsTrust({ config, platform }: Exporting): Promise<boolean> {
  if (descriptorOf(config.env).origin !== 'file') return false;
  if (platform.serverAccess?.trust) return true;
  return config.env.url === undefined && (await outlineOfFile(config, platform))?.mcp !== undefined;
}

/** Returns the step that it wrote. */
export async function exportTrl(exporting: Exporting, dataset: Dataset, choice: StepChoice): Promise<number> {
  const { config, sink } = exporting;
  if (config.groupSize < 2)
    throw new InputError('TRL compares the rollouts of a group, and this run has groupSize=1. Export it as peft.');
  if (descriptorOf(config.env).origin === 'server')
    throw new InputError(
      'The script for TRL works with `rehearse serve`, and this run used another server. Export it as peft.',
    );
  await checkSameData(exporting, dataset);
  const below: Sink = (name, parts) => sink(`${ADAPTER_FOLDER}/${name}`, parts);
  const step = await exportModel({ ...exporting, sink: below }, 'peft', choice);
  for (const { name, text } of TRL_FILES) await writeText(sink, name, text);
  await writeText(sink, 'tasks.jsonl', await taskLines(exporting, dataset));
  await writeJson(sink, 'environment.json', serverSettings(config));
  await writeJson(sink, 'trainer.json', {
    ...trainerSettings(config, METHODS[config.method]),
    environment_sha256: environmentSha256(config, dataset),
  });
  await writeText(sink, 'README.md', trlReadme(config, step, dataset, await needsTrust(exporting)));
  return step;
}
