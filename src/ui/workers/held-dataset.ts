import type { DataFile, Dataset } from '../../core/dataset';
import type { RunStore } from '../../core/run-store';
import { readDataset } from '../../data';
import { datasetOfRun } from '../../settings/resume';

/** From the files that the page keeps, for the run in `store` or for one that is not yet made. */
export function heldDataset(inputs: readonly DataFile[], store?: RunStore): Promise<Dataset> {
  return datasetOfRun(async (legacy) => readDataset(inputs, legacy), store);
}
