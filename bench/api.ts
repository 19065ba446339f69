/** `rehearse api` on the real SmolLM2-135M-Instruct, in a process of its own, timed by a client. */
import OpenAI from 'openai';
import type { Contender } from '../src/speed/duel';
import type { Requests } from '../src/speed/rows';
import { startServer } from '../test/support/served';

const MODEL = 'HuggingFaceTB/SmolLM2-135M-Instruct';
const HEROES = ['fox', 'sailor', 'robot', 'queen', 'baker', 'dragon', 'child', 'doctor', 'crow', 'miner', 'ghost'];
const PLACES = ['desert', 'harbour', 'library', 'forest', 'castle', 'market', 'cave', 'garden', 'school'];

/** The first 99 differ early on, so that the prefix cache holds little more of one than the system message. */
const question = (index: number): string =>
  `A ${HEROES[index % HEROES.length]} lives in a ${PLACES[index % PLACES.length]}. Tell me its long story.`;

export async function apiContender(): Promise<Contender> {
  const { url, event, stop } = await startServer(`--preset search --model ${MODEL} --backend simd`, { command: 'api' });
  const client = new OpenAI({ baseURL: url, apiKey: 'none', maxRetries: 0 });
  let work: Requests;
  let asked = 0;
  async function ask(newTokens: number): Promise<void> {
    const messages = [
      { role: 'system', content: 'You are a storyteller.' } as const,
      { role: 'user', content: question(asked++) } as const,
    ];
    const { usage } = await client.chat.completions.create({
      model: MODEL,
      messages,
      tools: [],
      max_tokens: newTokens,
    });
    if (usage?.completion_tokens !== newTokens) throw new Error(`A reply has fewer than ${newTokens} tokens.`);
  }
  return {
    description: `SmolLM2-135M over HTTP, Node ${process.versions.node}, ${event.device}`,
    async prepare(given) {
      work = given as Requests;
      await ask(2);
      return { amount: work.bursts * work.atOnce * work.newTokens };
    },
    async time(repeats) {
      const began = performance.now();
      for (let burst = 0; burst < repeats * work.bursts; burst++)
        await Promise.all(Array.from({ length: work.atOnce }, () => ask(work.newTokens)));
      return performance.now() - began;
    },
    close: async () => void (await stop()),
  };
}
