import { expect, test } from 'vitest';
import { libraryOn } from '../../../src/library/client';

/** Work that reports two steps, and then goes on until it is told to stop. */
function endless() {
  const log: string[] = [];
  const library = libraryOn((hear) => {
    let stop: () => void;
    const service = {
      train: () =>
        new Promise((_, reject) => {
          stop = () => reject(new Error('stopped'));
          for (const step of [1, 2]) hear({ event: 'step', step, seconds: 0, metrics: {} });
        }),
      async stop() {
        log.push('stop');
        stop();
      },
    };
    return { call: (work) => work(service), close: () => log.push('close') };
  });
  return { library, log };
}

test('a signal stops the work, frees it, and gives its own reason', async () => {
  const { library, log } = endless();
  const controller = new AbortController();
  const training = library.train({ run: 'a', signal: controller.signal });
  controller.abort(new Error('enough'));
  await expect(training).rejects.toThrow('enough');
  await expect(library.train({ run: 'a', signal: controller.signal })).rejects.toThrow('enough');
  expect(log).toEqual(['stop', 'close']);
});

test('a listener that throws hears no more, and stops the work with its error', async () => {
  const { library, log } = endless();
  const onEvent = ({ step }) => {
    log.push(`step ${step}`);
    throw new Error('mine');
  };
  await expect(library.train({ run: 'a', onEvent })).rejects.toThrow('mine');
  expect(log).toEqual(['step 1', 'stop', 'close']);
});
