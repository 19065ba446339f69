/** The small databases of test/fixtures/sql, and episodes on them. */
import { readFileSync } from 'node:fs';
import { readDataset } from '../../src/data';
import { buildEnvironment } from '../../src/envs';
import { PRESETS } from '../../src/settings/presets';
import { resolveConfig } from '../../src/settings/resolve';

export const fixture = (name) => ({ name, bytes: new Uint8Array(readFileSync(`test/fixtures/sql/${name}`)) });
export const [SHOP, LIBRARY, QUESTIONS] = ['shop.sqlite', 'library.sqlite', 'questions.jsonl'].map(fixture);

export function sqlEnvironmentOf(rows, { databases = [SHOP], env = {} } = {}) {
  const bytes = new TextEncoder().encode(JSON.stringify(rows?.map((row) => ({ split: 'train', ...row }))));
  const dataset = readDataset([...databases, rows ? { name: 'rows.json', bytes } : QUESTIONS]);
  return buildEnvironment(resolveConfig([PRESETS.sql, { env }]), dataset);
}

/** Plays the first training task with one query a turn. */
export async function playQueries(environment, queries) {
  const episode = await environment.open((await environment.tasks('train'))[0]);
  const opening = await episode.start();
  const replies = [];
  for (const query of queries) {
    const call = { name: 'sql', arguments: { query } };
    replies.push(...(await episode.step({ role: 'assistant', content: '', toolCalls: [call] })).reply);
  }
  return { opening, replies, outcome: await episode.finish() };
}
