import type { ChatFiles } from '../core/chat';
import type { Dataset } from '../core/dataset';
import type { Sampler } from '../core/policy';
import { SimulatorPool } from '../rollout/pool';
import { accessFor, type Reach, seatingOf } from './access';
import type { Platform } from './platform';

/** A job's simulator workers. They start at once. */
export function openSimulator(
  job: Reach & { dataset: Dataset; platform: Pick<Platform, 'spawnSimulator'> },
  chatFiles: ChatFiles,
  sampler: Sampler & { release(): void },
): SimulatorPool {
  const { config, dataset, platform } = job;
  const access = accessFor(job);
  const seating = seatingOf(config, access);
  return new SimulatorPool({ config, dataset, chatFiles }, platform.spawnSimulator, sampler, seating, access);
}
