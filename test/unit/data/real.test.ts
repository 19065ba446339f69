import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { searchEnvironment } from '../../../src/envs/search';
import { readDataFiles } from '../../../src/platform/node/files';
import { read } from './files';

const folder = process.env.REHEARSE_DATA;
const load = (name) => read(readFileSync(join(folder, name)), name);

describe.skipIf(!folder)('the public files in REHEARSE_DATA', { timeout: 60_000 }, () => {
  test.each([
    ['nq/nq-open-oracle.jsonl.gz', 2124, 0, 2085],
    ['musique/dev200.jsonl', 200, 0, 3141],
    ['musique/train100.json', 100, 0, 1890],
    ['musique/full20.json', 20, 9, 400],
    ['hotpotqa/train100.json', 100, 0, 994],
    ['squad2/dev-v2.0.json', 6078, 3168, 646],
    ['flashrag/nq_test.jsonl', 17, 0, 0],
    ['flashrag/corpus.jsonl', 0, 0, 1000],
    ['search-r1/corpus.jsonl', 0, 0, 10],
    ['beir-dbpedia/corpus.jsonl', 0, 0, 5000],
    ['search-r1/nq_test100.parquet', 100, 0, 0],
    ['dpr/collection.tsv', 0, 0, 6],
  ])('%s has %i questions, %i unanswerable, and %i passages', async (name, ...counts) => {
    const { questions, passages } = await readDataFiles([join(folder, name)]);
    if (name.includes('.json')) expect({ questions, passages }).toEqual(load(name));
    const unanswerable = questions.filter(({ answers }) => answers.length === 0);
    expect([questions.length, unanswerable.length, passages.length]).toEqual(counts);
  });

  test('NQ keeps its split', async () => {
    const environment = searchEnvironment(load('nq/nq-open-oracle.jsonl.gz'), { results: 1, passageWords: 60 });
    const splits = await Promise.all(['train', 'dev', 'test'].map((split) => environment.tasks(split)));
    expect(splits.map((tasks) => tasks.length)).toEqual([1385, 208, 531]);
  });

  test.each([
    [30, 0.56],
    [40, 0.63],
    [50, 0.68],
    [60, 0.73],
    [80, 0.79],
    [100, 0.83],
  ])('on NQ, one passage of %i words holds an answer at least %f of the time', async (passageWords, least) => {
    const environment = searchEnvironment(load('nq/nq-open-oracle.jsonl.gz'), { results: 1, passageWords });
    const tasks = await environment.tasks('train');
    let [retrieved, words] = [0, 0];
    for (const task of tasks) {
      const episode = await environment.open(task);
      await episode.start();
      const call = { name: 'search', arguments: { query: task.data.question } };
      const { reply } = await episode.step({ role: 'assistant', content: '', toolCalls: [call] });
      words += reply[0].content.split(/\s+/).length;
      retrieved += (await episode.finish()).metrics.retrieved;
    }
    console.info(
      `${passageWords}: ${(retrieved / tasks.length).toFixed(3)}, ${(words / tasks.length).toFixed(0)} words`,
    );
    expect(retrieved / tasks.length).toBeGreaterThan(least);
  });
});
