import type { Dataset } from '../core/dataset';
import type { Environment, Split, ToolSchema } from '../core/environment';
import { InputError } from '../core/errors';
import { buildEnvironment } from '../envs';
import { openingOf } from '../rollout/dry-run';
import { chatFormatOf } from '../run/chat-format';
import { chosenStep, type StepChoice } from '../run/chosen-step';
import type { ChatCounts } from './chat-counts';
import { chatOf } from './chats';
import { checkSameData, type Exporting } from './export-model';

/** Transcripts hold no tools, so each task is opened again. */
async function toolFinder(
  environment: Environment,
  split: Split,
): Promise<(id: string) => Promise<ToolSchema[] | undefined>> {
  const tasks = new Map((await environment.tasks(split)).map((task) => [task.id, task]));
  const known = new Map<string, ToolSchema[]>();
  return async (id) => {
    const task = tasks.get(id);
    if (task && !known.has(id)) known.set(id, (await openingOf(environment, task)).tools ?? []);
    return known.get(id);
  };
}

/** Those that passed go into a file of their own, since a warm start imitates every chat that it is given. */
export async function exportChats(
  { config, store, platform, sink }: Exporting,
  dataset: Dataset,
  split: Split,
  choice?: StepChoice,
): Promise<ChatCounts> {
  await checkSameData({ config, store }, dataset);
  const only = choice === undefined ? undefined : await chosenStep(store, choice);
  const chat = await chatFormatOf(config, platform);
  const toolsOf = await toolFinder(buildEnvironment(config, dataset), split);
  const lines: Record<'passed' | 'failed', Uint8Array[]> = { passed: [], failed: [] };
  const leftOut = { empty: 0, generated: 0 };
  for await (const event of store.replay()) {
    if (event.event !== 'episodes' || event.split !== split || event.step !== (only ?? event.step)) continue;
    for (const { task, messages, reward, success } of event.episodes) {
      const tools = await toolsOf(task);
      const row = tools && chatOf(messages, tools, chat);
      if (row) {
        const line = JSON.stringify({ ...row, task, split, step: event.step, reward, success });
        lines[success ? 'passed' : 'failed'].push(new TextEncoder().encode(`${line}\n`));
      } else leftOut[tools ? 'empty' : 'generated']++;
    }
  }
  if (lines.passed.length + lines.failed.length === 0)
    throw new InputError(
      `This run has no episode of ${split}${only === undefined ? '' : ` at step ${only}`} to export. Choose another split or step.`,
    );
  for (const [name, parts] of Object.entries(lines)) if (parts.length > 0) await sink(`${name}.jsonl`, parts);
  return { passed: lines.passed.length, failed: lines.failed.length, ...leftOut };
}
