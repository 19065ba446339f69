import { expect, test } from 'vitest';
import { configFrom } from '../../../src/cli/flags';
import { PRESETS } from '../../../src/settings/presets';

test.each(Object.keys(PRESETS))('a run of the preset %s takes that preset again, and no other', async (preset) => {
  const stored = await configFrom({ preset, set: ['kl=0.3'] });
  expect(await configFrom({ preset }, stored)).toEqual(stored);
  const names = Object.keys(PRESETS);
  const next = names[(names.indexOf(preset) + 1) % names.length];
  await expect(configFrom({ preset: next }, stored)).rejects.toThrow(`would ignore the preset "${next}"`);
});

test('the command that started a run resumes it, however far its flags lead from the preset', async () => {
  const flags = { preset: 'search', env: 'examples/calendar.js', model: 'a/b', set: ['method=sage', 'groupSize=3'] };
  const stored = await configFrom(flags);
  expect(await configFrom(flags, stored)).toEqual(stored);
});
