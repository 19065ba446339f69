/** Times reading, indexing and searching of generated passages: `node scripts/run-typescript.js bench/data.ts`. */
import { MAX_PASSAGES } from '../src/data/limits';
import { loadData } from '../src/data/load';
import { retriever } from '../src/envs/search/retriever';

const WORDS = 60;
const VOCABULARY = 200_000;
const SEARCHES = 20;

let state = 1;
/** By Zipf's law, without the hundred commonest words, which stand for stop words. */
function word(): string {
  state = (state * 48271) % 2147483647;
  return `w${Math.floor(100 * (VOCABULARY / 100) ** (state / 2147483647)).toString(36)}`;
}
const words = (count: number): string => Array.from({ length: count }, word).join(' ');

/** Processor time, which other programs disturb least. */
async function timed<Result>(work: () => Result): Promise<[Awaited<Result>, number]> {
  const start = process.cpuUsage();
  const result = await work();
  const { user, system } = process.cpuUsage(start);
  return [result, (user + system) / 1e6];
}

for (const passages of [50_000, MAX_PASSAGES, MAX_PASSAGES + 50_000]) {
  const lines = Array.from({ length: passages }, () => JSON.stringify({ title: words(2), text: words(WORDS) }));
  const bytes = new TextEncoder().encode(lines.splice(0).join('\n'));
  const [{ dataset, error }, read] = await timed(() => loadData([{ name: 'passages.jsonl', bytes }]));
  const reading = { passages, megabytes: Math.round(bytes.length / 1e6), read };
  if (error) {
    console.log(JSON.stringify({ ...reading, error }));
    continue;
  }
  const retrieve = retriever(dataset.passages);
  const [, index] = await timed(() => retrieve(words(5), 3));
  const [, searches] = await timed(() => Array.from({ length: SEARCHES }, () => retrieve(words(5), 3)));
  const memoryMegabytes = Math.round((process.memoryUsage().heapUsed + process.memoryUsage().arrayBuffers) / 1e6);
  console.log(JSON.stringify({ ...reading, index, search: searches / SEARCHES, memoryMegabytes }));
}
