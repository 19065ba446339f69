/** The first screen shows recorded attempts. `npx vitest run recorded --update` records them again. */
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Stage } from '../../../src/check/stage';
import { NO_DATA } from '../../../src/core/dataset';
import { configOf } from '../../../src/settings/plan';
import { bundledSource } from '../../../src/store/bundled';
import { CHECKOUT } from '../../support/server';

const platform = {
  cores: 1,
  gpu: async () => undefined,
  openModel: async (name) => bundledSource(name, (path) => readFile(join(CHECKOUT, 'public', path))),
};

async function firstFailure(preset) {
  const stage = new Stage(configOf({ preset, settings: {} }), NO_DATA, platform);
  try {
    for (const { id } of await stage.tasks('dev')) {
      const { transcript } = await stage.play({ task: id, turns: [], agent: { temperature: 0, draw: 0 } });
      if (!transcript.success) return transcript;
    }
  } finally {
    await stage.close();
  }
}

test('each is the first dev task that the bundled model fails, as it really plays it', async () => {
  const recorded = {
    assistant: await firstFailure('assistant'),
    search: await firstFailure('search'),
    household: await firstFailure('household'),
  };
  await expect(`${JSON.stringify(recorded, null, 2)}\n`).toMatchFileSnapshot('../../../src/ui/start/recorded.json');
});

test('turns that leave the agent no room are refused, and a person can go on from them', async () => {
  const stage = new Stage(configOf({ preset: 'assistant', settings: {} }), NO_DATA, platform);
  const scene = { task: (await stage.tasks('dev'))[0].id, turns: Array(9).fill('print("what is there to see here?")') };
  await expect(stage.play({ ...scene, agent: { temperature: 0, draw: 0 } })).rejects.toThrow(/no room/);
  expect(await stage.play(scene)).toMatchObject({ over: false, transcript: { messages: { length: 19 } } });
  await stage.close();
});
