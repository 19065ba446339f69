import type { z as zod } from 'zod';
import { describeEnvironment } from '../descriptor';
import { addressesIn } from '../outside/addresses';
import { SERVER_SETTINGS, serverOptions } from '../outside/options';

export const appworld = describeEnvironment({
  name: 'appworld',
  summary: 'AppWorld’s servers',
  options(z) {
    const ids = (split: string): zod.ZodOptional<zod.ZodString> =>
      z.string().optional().describe(`The ids of AppWorld’s tasks for \`${split}\`, with commas between.`);
    const taskIds = z.strictObject({
      train: ids('train'),
      dev: ids('dev'),
      test: ids('test'),
      challenge: ids('challenge'),
    });
    return { ...serverOptions(z), taskIds: taskIds.prefault({}) };
  },
  origin: 'server',
  seating: (options) => ({ count: addressesIn(options).length, separate: true }),
  presets: {},
  // Its tasks take many turns and its documentation is long. Twice 100 s leaves AppWorld its own limit on code.
  settings: {
    ...SERVER_SETTINGS,
    rollout: { maxTurns: 40, maxTurnTokens: 512, maxReplyTokens: 1024, maxTokens: 8192, timeoutSeconds: 200 },
  },
});
