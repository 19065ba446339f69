import { afterAll, beforeAll, describe } from 'vitest';
import { folderSource } from '../../../src/store/node/folder-source';
import { openBackend } from '../../../src/tensor/backend';
import * as checks from '../../support/model-checks';
import { modelSuite } from '../../support/model-suite';

describe.each(['simd', 'reference'] as const)('%s', (name) => {
  let backend: Awaited<ReturnType<typeof openBackend>>;
  beforeAll(async () => {
    backend = await openBackend(name);
  });
  afterAll(() => backend.dispose());

  const byName = { ...checks };
  modelSuite(
    (check, family, options) =>
      byName[check]({ backend, source: folderSource(`test/fixtures/models/${family}`) }, options),
    name === 'reference',
  );
});
