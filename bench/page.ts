/** The browser's half of `npm run bench`: contenders by number. */
import type { Contender, Prepared } from '../src/speed/duel';
import { contenderIn } from '../src/speed/in-worker';
import type { Work } from '../src/speed/rows';

const contenders: Contender[] = [];

export async function open(name: string): Promise<{ id: number; description: string }> {
  if (!crossOriginIsolated) throw new Error('The page is not cross-origin isolated, so it has no threads.');
  const contender = await contenderIn(new Worker(new URL('./contender.ts', import.meta.url), { type: 'module' }), name);
  return { id: contenders.push(contender) - 1, description: contender.description };
}

export const prepare = (id: number, work: Work): Promise<Prepared> => contenders[id].prepare(work);
export const time = (id: number, repeats: number): Promise<number> => contenders[id].time(repeats);
export const close = (id: number): void | Promise<void> => contenders[id].close();
