/** The frozen files of version 1, and what the product reported when it wrote them. See docs/contributing/testing.md. */
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Checkpoint } from '../../src/core/run-store';

export const V1 = fileURLToPath(new URL('../fixtures/formats/v1', import.meta.url));

export const storedBytes = (name: string) => new Uint8Array(readFileSync(join(V1, name)));
export const storedText = (name: string) => readFileSync(join(V1, name), 'utf8');
export const sha256 = (bytes: Uint8Array | Float32Array) => createHash('sha256').update(bytes).digest('hex');
export const weightsHash = ({ learner }: Checkpoint) => sha256(learner.weights);

/** `run/`, from the command line. */
export const FOLDER_RUN = { weightsSha256: 'fa4b654388946a378242748b36fe89c3d8150bf34c07b9139db59ceb5f95e8d0' };

/** One run of the page, which `indexeddb.json`, `run.rehearse.zip` and `link.txt` all come from. */
export const PAGE_RUN = {
  config: {
    model: 'bundled:search-v1',
    seed: 7,
    steps: 2,
    groupSize: 2,
    lora: { rank: 1 },
    warmStart: { demonstrations: 2 },
    env: { name: 'search' },
  },
  input: ['boxes.csv', '010050ee92aea352155dda3f5cc157fd1125522cb7b34adc2b9c166976d7be48'],
  weightsSha256: '111cb76f4f0cb50605d6cf55471e1f7cb113fd9f3f97438369495eef9fb48242',
};
