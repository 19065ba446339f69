import { specOf } from '../agent/spec';
import type { Dataset } from '../core/dataset';
import type { Environment, Split, ToolSchema } from '../core/environment';
import { InputError } from '../core/errors';
import { buildUnconnected } from '../envs';
import { openingOf } from '../rollout/dry-run';
import { chatFormatOf } from '../run/chat-format';
import { chosenStep, type StepChoice } from '../run/chosen-step';
import { outlineOfFile } from '../run/file-needs';
import type { ChatCounts } from './chat-counts';
import { chatOf } from './chats';
import { checkSameData, type Exporting } from './export-model';

/** The tools of every task, for a user's file whose tasks may not open without its MCP server or its endpoint. */
async function sharedTools(
  { config, store, platform }: Exporting,
  dataset: Dataset,
): Promise<ToolSchema[] | undefined> {
  const outline = await outlineOfFile(config, platform);
  if (!outline || outline.functions.includes('tools')) return undefined;
  const header = await store.header();
  if (!outline.mcp && !(header?.agent && config.endpoint.url)) return undefined;
  return (await specOf({ config, platform, header, readData: async () => dataset })).tools;
}

/** Transcripts hold no tools, so each task is opened again unless all have the `shared` ones. */
async function toolFinder(
  environment: Environment,
  split: Split,
  shared?: ToolSchema[],
): Promise<(id: string) => Promise<ToolSchema[] | undefined>> {
  const tasks = new Map((await environment.tasks(split)).map((task) => [task.id, task]));
  const known = new Map<string, ToolSchema[]>();
  return async (id) => {
    const task = tasks.get(id);
    if (task && !known.has(id)) known.set(id, shared ?? (await openingOf(environment, task)).tools ?? []);
    return known.get(id);
  };
}

/** Those that passed go into a file of their own, since a warm start imitates every chat that it is given. */
export async function exportChats(
  exporting: Exporting,
  dataset: Dataset,
  split: Split,
  choice?: StepChoice,
): Promise<ChatCounts> {
  const { config, store, platform, sink } = exporting;
  await checkSameData(exporting, dataset);
  const only = choice === undefined ? undefined : await chosenStep(store, choice);
  const chat = await chatFormatOf(config, platform);
  const environment = buildUnconnected(config, dataset, platform.serverAccess);
  const toolsOf = await toolFinder(environment, split, await sharedTools(exporting, dataset));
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
