import { createInterface } from 'node:readline';
import type { Conversation } from '../agent/conversation';
import { InputError, messageOf } from '../core/errors';
import { parseJson } from '../core/json';
import { ChatView, PROMPT } from './chat-view';
import { type Command, interruption } from './command';
import { COMMON_FLAGS } from './flags';
import { agentIn } from './named-agent';

const NEW = '/new';

interface Session {
  conversation: Conversation;
  view: ChatView;
  temperature: number;
  /** Each line is a conversation of its own. */
  fresh: boolean;
  /** A person types the lines. */
  typed: boolean;
  json: boolean;
  signal: AbortSignal;
}

/** A program may send a message of several lines as one JSON string. */
function messageIn(line: string, json: boolean): string {
  const value = json ? parseJson(line.trim()) : undefined;
  return typeof value === 'string' ? value : line.trim();
}

/** Returns how many messages failed. */
async function converse({ conversation, view, temperature, fresh, typed, json, signal }: Session): Promise<number> {
  const lines = createInterface({
    input: process.stdin,
    ...(typed && { output: process.stdout }),
    prompt: PROMPT,
    signal,
  });
  let closed = false;
  lines.on('close', () => {
    closed = true;
  });
  let answering: AbortController | undefined;
  // At a terminal, Ctrl-C gives up an answer, and at the prompt it leaves.
  lines.on('SIGINT', () => {
    if (answering) answering.abort();
    else lines.close();
  });
  let failures = 0;

  async function answer(text: string, own: AbortSignal): Promise<void> {
    const { onText, onMessage, onNotice } = view;
    view.said(text);
    try {
      const options = { temperature, onText, onMessage, onNotice, signal: AbortSignal.any([signal, own]) };
      view.ended(await conversation.send(text, options));
    } catch (error) {
      signal.throwIfAborted();
      if (own.aborted) return view.failed('interrupted', 'Stopped. The agent will not remember that message.');
      failures++;
      view.failed('error', messageOf(error));
    }
  }

  if (typed) lines.prompt();
  for await (const line of lines) {
    const text = messageIn(line, json);
    const isNew = line.trim() === NEW;
    if (isNew || fresh) await conversation.reset();
    if (!isNew && text !== '') {
      answering = new AbortController();
      await answer(text, answering.signal);
      answering = undefined;
    }
    if (typed && !closed) lines.prompt();
  }
  signal.throwIfAborted();
  return failures;
}

export const chat: Command = {
  usage: 'chat [--run DIR [--step N|best]] [--task INDEX] [--fresh|--follow-up]',
  summary:
    'Talk to a run’s agent or the untrained model, one message a line, and see it use the environment’s tools. ' +
    'Typed lines are one conversation, and piped lines are one each.',
  flags: [...COMMON_FLAGS, 'run', 'step', 'task', 'fresh', 'follow-up'],
  async run({ flags, output, platform }) {
    if (flags.fresh && flags['follow-up']) throw new InputError('Give only one of --fresh and --follow-up.');
    const { config, run, header, readData } = await agentIn(flags);
    const dataset = await readData();
    const { Conversation, openWorld } = await import('../agent/conversation');
    const { AgentModel } = await import('../agent/model');
    const world = await openWorld({ config, dataset, platform, header, task: flags.task });
    if (flags['follow-up'] && !world.takesFollowUps)
      throw new InputError(
        `${config.model} has never seen a second message, and cannot follow one up. Leave out --follow-up.`,
      );
    const signal = interruption();
    const model = await AgentModel.load({ config, platform, signal, emit: output.show }, { run });

    const json = flags.json === true;
    const typed = Boolean(process.stdin.isTTY && process.stdout.isTTY) && !json;
    const fresh = flags.fresh ?? !(world.takesFollowUps && (flags['follow-up'] ?? process.stdin.isTTY));
    const { examples } = world.tasks;
    const about = `${config.model}, ${model.step === undefined ? 'untrained' : `at step ${model.step}`}, on ${model.device}`;
    const help = [
      `Ask something like: ${examples[0]}`,
      `${fresh ? 'Each message begins a new conversation' : `${NEW} begins a new conversation`}, and Ctrl-D leaves.`,
    ];
    output.print(
      { event: 'chat', model: config.model, step: model.step, device: model.device, fresh, examples },
      [about, ...(typed ? help : []), ''].join('\n'),
    );
    const conversation = new Conversation(model, world);
    const view = new ChatView(output, json, !typed);
    const { temperature } = config.eval;
    const failures = await converse({ conversation, view, temperature, fresh, typed, json, signal }).finally(() =>
      conversation.reset().then(() => model.close()),
    );
    if (failures > 0 && !typed)
      throw new InputError(`${failures} of the messages could not be answered. The output gives the cause of each.`);
  },
};
