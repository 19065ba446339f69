/** The commands that only look: at an environment, at data files, at the settings. */
import type { Message } from '../core/environment';
import { InputError } from '../core/errors';
import { listSettings, settingAt } from '../core/settings';
import { inspectDataFiles } from '../host/node/files';
import type { Command } from './command';
import { COMMON_FLAGS, configFrom } from './flags';
import { messageLines } from './output';

function withCalls(message: Message): Message {
  const calls = (message.toolCalls ?? []).map(
    ({ name, arguments: given }) => `${name}(${typeof given === 'string' ? given : JSON.stringify(given)})`,
  );
  return { ...message, content: [message.content, ...calls].filter(Boolean).join(' ') };
}

export const data: Command = {
  usage: 'data FILE… [--columns MAP] [--dump]',
  summary: 'Preview the questions, passages and chats in files, folders or URLs, or list them as they were read.',
  flags: [...COMMON_FLAGS, 'columns', 'dump'],
  takesFiles: true,
  async run({ flags, files, output }) {
    const config = await configFrom(flags);
    const paths = [...files, ...config.data];
    if (paths.length === 0) throw new InputError('Name the files to read, as in `rehearse data questions.jsonl`.');
    const { dataset, summary } = await inspectDataFiles(paths, flags.columns ?? config.columns);
    const { questions, passages, chats } = dataset;
    if (flags.dump) {
      for (const { question, answers } of questions) {
        output.print(
          { event: 'question', question, answers },
          `Q  ${question}\nA  ${answers.join(' | ') || '(unanswerable)'}`,
        );
      }
      for (const { title, text } of passages) output.print({ event: 'passage', title, text }, `P  ${title}: ${text}`);
      for (const chat of chats ?? [])
        output.print({ event: 'chat', ...chat }, `C  ${messageLines(chat.messages.map(withCalls))}`);
    }
    const unanswerable = questions.filter(({ answers }) => answers.length === 0).length;
    output.print(
      { event: 'data', questions: questions.length, unanswerable, passages: passages.length, chats: chats?.length },
      `${flags.dump ? '' : summary}Questions: ${questions.length} (unanswerable: ${unanswerable})\nPassages: ${passages.length}${chats ? `\nChats: ${chats.length}` : ''}`,
    );
  },
};

export const settings: Command = {
  usage: 'settings',
  summary: 'List every setting, with the value that these flags give it.',
  flags: COMMON_FLAGS,
  async run({ flags, output }) {
    const config = await configFrom(flags);
    for (const { path, description, choices } of listSettings()) {
      const value = settingAt(config, path);
      const text = `${path} = ${JSON.stringify(value) ?? 'unset'}\n    ${description}${choices ? ` One of: ${choices.join(', ')}.` : ''}`;
      output.print({ event: 'setting', path, value, description, choices }, text);
    }
  },
};
