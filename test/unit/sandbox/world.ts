import type { Json } from '../../../src/core/json';
import { ApiError, openShell, type ShellOptions } from '../../../src/sandbox';

export const NOW = Date.UTC(2024, 4, 17, 23, 30);

/** A shell on a tiny world, and the calls that reached it. */
export async function open(options: Partial<ShellOptions> = {}) {
  const calls: [string, string, Json | undefined][] = [];
  const shell = await openShell({
    apis: { files: ['list', 'echo'], mail: ['send'] },
    now: NOW,
    seed: 1,
    call(app, api, args) {
      calls.push([app, api, args]);
      if (api === 'echo') return args;
      if (api === 'send') return undefined;
      if (api !== 'list') throw new ApiError(`${app} has no ${api}`);
      return Array.from({ length: 300 }, (_, id) => ({ id, path: `/home/report_${id}.txt`, created: '2023-01-02' }));
    },
    ...options,
  });
  return { ...shell, calls };
}

/** What each turn shows in one new shell. */
export async function play(turns: string[], options: Partial<ShellOptions> = {}) {
  const shell = await open(options);
  const observations = [];
  for (const turn of turns) observations.push(await shell.run(turn));
  return observations;
}
