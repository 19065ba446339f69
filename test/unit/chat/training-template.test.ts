/** The exported template, in JavaScript's Jinja. `npm run test:interop` runs it in transformers. */
import { Template } from '@huggingface/jinja';
import { expect, test } from 'vitest';
import { trainingTemplate } from '../../../src/chat/training-template';
import { TEMPLATE_CASES } from '../../support/template-cases';
import { appended, EPISODES, filesOf, formatOf, play, TOOLS } from './fixtures';

test.each(TEMPLATE_CASES)('$name renders as it was appended', ({ files, options, chats }) => {
  const template = new Template(trainingTemplate(files, options).template);
  expect(chats.length).toBeGreaterThan(3);
  for (const { messages, tools, text } of chats)
    expect(template.render({ messages, tools, add_generation_prompt: true })).toBe(text);
});

test.each(['chatml', 'tagged', 'bare', 'pieces', 'thinking', 'roles'])(
  '%s, once exported, trains on the same tokens',
  (model) => {
    const files = filesOf(model);
    const chatTemplate = trainingTemplate(files, { format: 'auto', thinking: false }).template;
    const episode = EPISODES['a chat without a system message'];
    const [before, after] = [formatOf(files), formatOf({ ...files, chatTemplate })];
    expect(appended(play(after, episode))).toEqual(appended(play(before, episode)));
    expect(after.begin(episode.messages, TOOLS)).toEqual(before.begin(episode.messages, TOOLS));
  },
);

test('arguments as JSON text are refused, since Jinja cannot read them', () => {
  const { template } = trainingTemplate(filesOf('chatml'), { format: 'auto', thinking: false });
  const messages = [
    { role: 'user', content: 'Hi' },
    { role: 'assistant', tool_calls: [{ function: { name: 'search', arguments: '{}' } }] },
  ];
  expect(() => new Template(template).render({ messages })).toThrow('as an object');
});
