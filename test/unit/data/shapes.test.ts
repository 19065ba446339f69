import { describe, expect, test } from 'vitest';
import { readDataset } from '../../../src/data';
import { DATASET, file, lines, ROWS, read } from './files';

const question = 'when was the mill built';
const mill = { title: 'Mill', text: 'It is old. It was built in 1871.' };
const sentences = ['It is old.', ' It was built in 1871.'];
const asked = { question, answers: ['1871'] };

describe('a question with its passage', () => {
  test.each([
    ['NQ with passages', { question, answers: ['1871'], ctxs: [{ ...mill, isgold: true }] }],
    [
      'MuSiQue',
      {
        question,
        answer: '1871',
        answer_aliases: [],
        answerable: true,
        paragraphs: [{ title: 'Mill', paragraph_text: mill.text }],
      },
    ],
    ['HotpotQA', { _id: 'a', question, answer: '1871', context: [['Mill', sentences]] }],
    ['HotpotQA from the hub', { question, answer: '1871', context: { title: ['Mill'], sentences: [sentences] } }],
    [
      'SQuAD',
      {
        data: [
          {
            title: 'Mill',
            paragraphs: [{ context: mill.text, qas: [{ question, answers: [{ text: '1871' }, { text: '1871' }] }] }],
          },
        ],
      },
    ],
    [
      'SQuAD from the hub',
      { title: 'Mill', context: mill.text, question, answers: { text: ['1871'], answer_start: [27] } },
    ],
    ['two lists in one object', { questions: [asked], passages: [mill] }],
    [
      'keys in another case',
      { Question: question, 'Golden Answers': ['1871'], CTXS: [{ Title: 'Mill', TEXT: mill.text }] },
    ],
    ['a number as the answer', { question, answer: 1871, ctxs: [mill] }],
  ])('%s', (_, row) => {
    expect(read(lines(row))).toEqual({ questions: [asked], passages: [mill] });
  });
});

test.each([
  ['FlashRAG', { id: 'q', question, golden_answers: ['1871'] }],
  ['NQ-open', { question, answer: ['1871'] }],
])('a question alone: %s', (_, row) => {
  expect(read(lines(row))).toEqual({ questions: [asked], passages: [] });
});

test.each([
  ['BEIR', { _id: 'p', ...mill, metadata: {} }, mill],
  ['a quoted title', { id: '0', contents: `"Mill"\n${mill.text}` }, mill],
  ['a bare title', { contents: `Mill\r\n${mill.text}` }, mill],
  ['quotes within a title', { contents: '"The ""Mill"""\nOld.' }, { title: 'The "Mill"', text: 'Old.' }],
  ['a title given twice', { title: 'Mill', contents: `Mill\n${mill.text}` }, mill],
  ['a title beside two lines', { title: 'Mill', contents: 'One.\nTwo.' }, { title: 'Mill', text: 'One.\nTwo.' }],
  ['no title', { contents: 'Old.' }, { title: '', text: 'Old.' }],
])('a passage alone: %s', (_, row, passage) => {
  expect(read(lines(row))).toEqual({ questions: [], passages: [passage] });
});

test('zero is an answer, and aliases are accepted', () => {
  const { questions } = read(lines({ question, answer: 0, answer_aliases: ['none', '0', ''] }));
  expect(questions[0].answers).toEqual(['0', 'none']);
});

test('identical passages are merged across files, and others of the same title are not', () => {
  const other = { title: 'Mill', text: 'It burned.' };
  const { passages } = readDataset([file(lines(...ROWS)), file(lines(...DATASET.passages, other))]);
  expect(passages).toEqual([...DATASET.passages, other]);
});

test('an unanswerable question loses the answer it carries, and searches only its own passages', () => {
  const paragraphs = (...texts) => texts.map((text) => ({ title: 'T', paragraph_text: text }));
  const { questions } = read(
    lines(
      { question, answer: '1871', answerable: true, paragraphs: paragraphs('a', 'b') },
      { question, answer: '1871', answer_aliases: ['71'], answerable: false, paragraphs: paragraphs('b', 'c', 'c') },
    ),
  );
  expect(questions).toEqual([asked, { question, answers: [], scope: [1, 2] }]);
});

test.each([
  [{ is_impossible: true, answers: [], plausible_answers: [{ text: '1871' }] }],
  [{ answers: { text: [], answer_start: [] } }],
  [{ answers: [] }],
  [{ answer: '1871', answerable: 'False' }],
  [{ answer: '1871', answerable: 0 }],
])('%j marks a question as unanswerable', (fields) => {
  expect(read(lines({ question, context: 'Old.', ...fields })).questions).toEqual([
    { question, answers: [], scope: [0] },
  ]);
});
