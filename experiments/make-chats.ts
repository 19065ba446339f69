/** Writes the assistant's solved training tasks as chats for a warm start: once as they are, and once in a wrong format. */
import { mkdirSync, writeFileSync } from 'node:fs';
import type { Message } from '../src/core/environment';
import { assistantEnvironment } from '../src/envs/assistant';

/** As a careless converter might leave them: arguments are written as Python's are. */
function corrupted(message: Message): Message {
  const content = message.content.replace(
    /\(\{ (.*?) \}\)/g,
    (_, args: string) => `(${args.replace(/(^|, )(\w+): /g, '$1$2=')})`,
  );
  return message.role === 'assistant' ? { ...message, content } : message;
}

const environment = assistantEnvironment({ deployment: 'home', scenarios: 'core', actions: 'code', briefing: false });
const chats: Message[][] = [];
for (const task of await environment.tasks('train')) {
  const episode = await environment.open(task);
  const { messages } = await episode.start();
  for (const action of (await environment.solve?.(task)) ?? []) {
    const { reply, done } = await episode.step(action);
    messages.push(action, ...(done ? [] : reply));
  }
  await episode.finish();
  chats.push(messages);
}

mkdirSync('runs', { recursive: true });
for (const [name, all] of Object.entries({ clean: chats, corrupted: chats.map((chat) => chat.map(corrupted)) }))
  writeFileSync(`runs/chats-${name}.jsonl`, all.map((messages) => `${JSON.stringify({ messages })}\n`).join(''));
