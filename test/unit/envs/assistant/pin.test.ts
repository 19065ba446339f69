/** The bundled model is pretrained on the core. If a digest here changes, that model has to be pretrained again. */
import { createHash } from 'node:crypto';
import { expect, test } from 'vitest';
import { SPLITS } from '../../../../src/core/environment';
import { assistantEnvironment } from '../../../../src/envs/assistant';
import { assistantCorpus } from '../../../../src/envs/assistant/corpus';

const digest = (value: unknown) => createHash('sha256').update(JSON.stringify(value)).digest('hex');
const core = (deployment: 'home' | 'office') =>
  assistantEnvironment({ deployment, scenarios: 'core', actions: 'code', briefing: false });

test("the core's tasks", async () => {
  const tasks = await Promise.all(SPLITS.map((split) => core('home').tasks(split)));
  expect(digest(tasks)).toMatchInlineSnapshot(`"d3a239d77eebb5976948b6c635e071ef4d94389f1f872481abe4439bfa3b883a"`);
});

test("the corpus' conversations", async () => {
  const corpus = assistantCorpus();
  const conversations = [];
  for (let key = 0; key < 150; key++) conversations.push(await corpus(key));
  expect(digest(conversations)).toMatchInlineSnapshot(
    `"66eb864909fd4a0908c754e9b3a1948eaba9c2d96e797cbbc8a1ef65bc339137"`,
  );
});

test("the core's worlds, solutions and grades", async () => {
  const look = `[apis.files.list_files(), apis.todo.list_todos(), apis.music.list_songs(), apis.notes.list_notes(),
    apis.payments.list_payments(), apis.payments.list_requests(), apis.messages.list_messages()]`;
  const seen = [];
  for (const environment of [core('home'), core('office')]) {
    const tasks = [
      ...(await environment.tasks('train')).slice(0, 36),
      ...(await environment.tasks('challenge')).slice(0, 12),
    ];
    for (const task of tasks.filter(({ id }) => id.endsWith('/1'))) {
      const episode = await environment.open(task);
      seen.push(await episode.start(), await episode.step({ role: 'assistant', content: look }));
      for (const turn of (await environment.solve?.(task)) ?? []) seen.push(turn, await episode.step(turn));
      seen.push({ ...(await episode.finish()), progress: undefined });
    }
  }
  expect(digest(seen)).toMatchInlineSnapshot(`"eb5bd4ba26af4b20688a1fad71f1bbba4bce95bd6f5c285d54d9df01243f91a7"`);
});
