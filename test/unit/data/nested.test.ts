/** Questions and answers that lie inside an object. */
import { expect, test } from 'vitest';
import { readDataset } from '../../../src/data';
import { loadData } from '../../../src/data/load';
import { file, lines } from './files';
import { asStructs } from './parquet-writer';

const question = 'who built the mill';
const EXPECTED = [{ question, answers: ['Orlen', 'Jan Orlen'] }];

async function questionsIn(content, name: string, columns?: string) {
  const { dataset, converted, error } = await loadData([file(content, name)], { columns, convert: true });
  if (error) throw new Error(error);
  expect(readDataset(converted)).toEqual(dataset);
  return dataset.questions;
}

test.each([
  { answer: { aliases: ['Jan Orlen', 'Orlen'], normalized_aliases: ['orlen'], value: 'Orlen' } },
  { Answer: { Value: 'Orlen', Aliases: ['Jan Orlen'] } },
  { answers: { spans: ['Orlen', 'Jan Orlen'] } },
  { reward_model: { style: 'rule', ground_truth: { target: ['Orlen', 'Jan Orlen'] } } },
  { gold: { answer: 'Orlen', answer_aliases: ['Jan Orlen'] }, meta: { page: 3 } },
])('the answers in %j are found', async (fields) => {
  const row = { question, ...fields };
  expect(await questionsIn(lines(row), 'a.jsonl')).toEqual(EXPECTED);
  expect(await questionsIn(asStructs([row]), 'a.parquet')).toEqual(EXPECTED);
});

const ITEM = { asked: { en: question }, best: 'Orlen', others: [{ name: 'Jan Orlen' }] };

test.each([
  ['a.jsonl', lines({ item: ITEM, answer: 'displaced' })],
  ['a.json', JSON.stringify({ data: [{ item: ITEM }] })],
  ['a.parquet', asStructs([{ item: ITEM }])],
  ['a.csv', `id,item\n1,"${JSON.stringify(ITEM).replaceAll('"', '""')}"`],
])('a mapping takes paths in %s', async (name, content) => {
  for (const other of ['item.others.name', 'item.others[0].name'])
    expect(await questionsIn(content, name, `question=item.asked.en, answers=item.best, answers=${other}`)).toEqual(
      EXPECTED,
    );
});

test('a column whose name has a dot is no path', async () => {
  expect(
    await questionsIn(lines({ question, a: { b: 'no' }, 'a.b': ['Orlen', 'Jan Orlen'] }), 'a.jsonl', 'answers=a.b'),
  ).toEqual(EXPECTED);
});

test.each([
  [{ answer: { who: 'Orlen' } }, undefined, '"answers=answer.who"'],
  [{ gold: { answer: 'Orlen' }, guess: { answer: 'Brandt' } }, undefined, 'several objects in the row have answers'],
  [{ answer: 'Orlen', gold: { who: 'Orlen' } }, 'answers=gold.whom', 'no file has a column "gold.whom"'],
])('%j is refused', async (fields, columns, cause) => {
  await expect(questionsIn(lines({ question, ...fields }), 'a.jsonl', columns)).rejects.toThrow(cause);
});
