/** The models and episodes that test/oracle/make_chat_fixtures.py makes, and a way to play an episode. */
import { readFileSync } from 'node:fs';
import { createChatFormat } from '../../../src/chat';
import type { ChatFiles, ChatFormat } from '../../../src/core/chat';
import type { Message, ToolSchema } from '../../../src/core/environment';

export interface Script {
  messages: Message[];
  tools?: ToolSchema[];
  turns: { action: Message; reply: Message[] }[];
}

export const fixtureText = (path: string) =>
  readFileSync(new URL(`../../fixtures/chat/${path}`, import.meta.url), 'utf8');
export const fixture = (path: string) => JSON.parse(fixtureText(path));

export const EPISODES: Record<string, Script> = fixture('episodes.json');
export const TOOLS = EPISODES['tools as text'].tools as ToolSchema[];

export function filesOf(model: string, config: object = {}): ChatFiles {
  return {
    tokenizer: fixtureText(`${model}/tokenizer.json`),
    tokenizerConfig: JSON.stringify({ ...fixture(`${model}/tokenizer_config.json`), ...config }),
    generationConfig: fixtureText(`${model}/generation_config.json`),
    modelConfig: fixtureText(`${model}/config.json`),
  };
}

export const formatOf = (files: ChatFiles, thinking = false) => createChatFormat(files, { format: 'auto', thinking });
export const plainOf = (files: ChatFiles) => createChatFormat(files, { format: 'plain', thinking: false });

export function idOf(model: string, token: string): number {
  const { added_tokens, model: bpe } = fixture(`${model}/tokenizer.json`);
  const id = added_tokens.find(({ content }) => content === token)?.id ?? bpe.vocab[token];
  if (id === undefined) throw new Error(`${model} has no token ${token}`);
  return id;
}

/** In the shape of the script's results. */
export function play(format: ChatFormat, { messages, tools, turns }: Script) {
  return {
    opening: [...format.begin(messages, tools)],
    turns: turns.map(({ action, reply }) => {
      const written = format.write(action, tools);
      return { action: [...written], reply: [...format.extend(written, reply)] };
    }),
    whole: [...format.begin([...messages, ...turns.flatMap(({ action, reply }) => [action, ...reply])], tools)],
  };
}

export const appended = ({ opening, turns }: ReturnType<typeof play>) => [
  ...opening,
  ...turns.flatMap(({ action, reply }) => [...action, ...reply]),
];

export const user = (content: string): Message => ({ role: 'user', content });
export const toolReply = (content: string): Message => ({ role: 'tool', content });
export const assistant = (content: string, more: Partial<Message> = {}): Message => ({
  role: 'assistant',
  content,
  ...more,
});
export const calling = (name: string, args): Message => assistant('', { toolCalls: [{ name, arguments: args }] });
