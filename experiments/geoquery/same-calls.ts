/**
 * `node scripts/run-typescript.js experiments/geoquery/same-calls.ts RUN [QUESTIONS]`: whether `eval`, `chat` and `api`
 * make the same greedy calls on the first test questions of a `sql` run. It exits with 1 if they do not.
 */
import { execFileSync } from 'node:child_process';
import { resolve } from 'node:path';
import OpenAI from 'openai';
import { openRun } from '../../src/cli/command';
import type { Message } from '../../src/core/environment';
import type { Transcript } from '../../src/core/events';
import { nodePlatform } from '../../src/platform/node/platform';
import { chatFormatOf } from '../../src/run/chat-format';
import { startServer } from '../../test/support/served';

const [run, count = '50'] = process.argv.slice(2);
if (!run) throw new Error('Name the run, such as one that `rehearse import --adapter results/geoquery` wrote.');
/** The turn after a query's rows is not the agent's job, and would double the time. */
const FLAGS = '--run . --backend simd --set env.stopAtRows=true';

type Event = Message & { event: string; episodes: Transcript[] };

function eventsOf(command: string, input?: string): Event[] {
  const args = [resolve('bin/rehearse.js'), ...`${command} ${FLAGS} --json`.split(' ')];
  const lines = execFileSync(process.execPath, args, { cwd: run, input, encoding: 'utf8', maxBuffer: 2 ** 28 });
  return lines
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
}

/** The calls of one turn, as text. */
const callsOf = ({ toolCalls = [] }: Pick<Message, 'toolCalls'>): string => JSON.stringify(toolCalls);
const isTurn = ({ role }: Message): boolean => role === 'assistant';
const questionOf = ({ messages }: Transcript): string => messages[1].content;

function inChat(episodes: readonly Transcript[]): string[][] {
  const input = episodes.map((episode) => `${JSON.stringify(questionOf(episode))}\n`).join('');
  const turns: string[][] = [];
  for (const event of eventsOf('chat --fresh', input)) {
    if (event.role === 'user') turns.push([]);
    else if (isTurn(event)) turns.at(-1)?.push(callsOf(event));
  }
  return turns;
}

/** The client sends only the question, and answers each call as the database did in `eval`. */
async function inApi(client: OpenAI, episode: Transcript): Promise<string[]> {
  const messages: OpenAI.ChatCompletionMessageParam[] = [{ role: 'user', content: questionOf(episode) }];
  const turns: string[] = [];
  let open: string[] = [];
  for (const played of episode.messages.slice(2)) {
    if (!isTurn(played)) {
      messages.push({ role: 'tool', tool_call_id: open.shift() ?? '', content: played.content });
      continue;
    }
    if (open.length > 0) break;
    const { message } = (await client.chat.completions.create({ model: 'geoquery', messages })).choices[0];
    const calls = (message.tool_calls ?? []) as OpenAI.ChatCompletionMessageFunctionToolCall[];
    const toolCalls = calls.map(({ function: { name, arguments: json } }) => ({ name, arguments: JSON.parse(json) }));
    turns.push(callsOf({ toolCalls }));
    messages.push(message);
    open = calls.map(({ id }) => id);
  }
  return turns;
}

const chat = await chatFormatOf((await openRun(run)).config, nodePlatform(import.meta.url));
const episodes = eventsOf(`eval --episodes --workers 1 --set eval.testTasks=${count}`).flatMap(
  (event) => event.episodes ?? [],
);
const evaluated = episodes.map(({ messages }) =>
  messages.filter(isTurn).map(({ content }) => callsOf(chat.parseText(content))),
);
const chatted = inChat(episodes);
const server = await startServer(FLAGS, { command: 'api', cwd: run });
const client = new OpenAI({ baseURL: server.url, apiKey: 'none', maxRetries: 0 });
const served = await Promise.all(episodes.map((episode) => inApi(client, episode))).finally(server.stop);

const same = { chat: 0, api: 0 };
for (const [index, episode] of episodes.entries()) {
  const calls = { eval: evaluated[index], chat: chatted[index], api: served[index] };
  const agreeing = (['chat', 'api'] as const).filter((side) => String(calls[side]) === String(calls.eval));
  for (const side of agreeing) same[side]++;
  if (agreeing.length < 2) console.log(JSON.stringify({ event: 'differs', question: questionOf(episode), ...calls }));
}
const turns = evaluated.flat();
const withCalls = turns.filter((calls) => calls !== callsOf({})).length;
console.log(JSON.stringify({ event: 'same-calls', questions: episodes.length, turns: turns.length, withCalls, same }));
process.exit(withCalls > 0 && same.chat === episodes.length && same.api === episodes.length ? 0 : 1);
