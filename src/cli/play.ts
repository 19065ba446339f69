import { createInterface } from 'node:readline';
import { runPlay } from '../check/dry-runs';
import { splitNamed } from '../core/environment';
import { InputError } from '../core/errors';
import { parseJson } from '../core/json';
import { datasetFor } from '../platform/node/files';
import type { Command } from './command';
import { COMMON_FLAGS, configFrom, wholeNumber } from './flags';
import { messageLines } from './output';

/** One JSON string a line. A person may also type a turn bare. */
async function* readTurns(strict: boolean): AsyncGenerator<string> {
  let number = 0;
  for await (const line of createInterface({ input: process.stdin })) {
    number++;
    if (line.trim() === '') continue;
    const turn = parseJson(line.trim());
    if (typeof turn !== 'string' && strict) {
      throw new InputError(
        `Standard input, line ${number}: a turn must be one JSON string, such as "<search>rivers</search>".`,
      );
    }
    yield typeof turn === 'string' ? turn : line;
  }
}

export const play: Command = {
  usage: 'play --task INDEX [--split S]',
  summary: 'Play a task yourself, one turn a line, written as the model would. The split is train unless named.',
  flags: [...COMMON_FLAGS, 'task', 'split'],
  async run({ flags, output, platform }) {
    const choice = { index: wholeNumber('task', flags.task ?? '0'), split: splitNamed(flags.split ?? 'train') };
    const config = await configFrom(flags);
    const dataset = await datasetFor(config);
    const outcome = await runPlay({ config, dataset, platform }, choice, readTurns(flags.json === true), {
      opening: (messages) => output.print({ event: 'opening', messages }, messageLines(messages)),
      print: (text) => output.print({ event: 'log', text }, `log> ${text}`),
      reply(messages) {
        const text = messages.map(({ content }) => content).join('\n');
        output.print({ event: 'observation', text }, messageLines(messages) || undefined);
      },
    });
    const checks = outcome.checks.map(
      ({ name, passed, reason }) => `${passed ? 'pass' : 'FAIL'}  ${name}${reason ? `: ${reason}` : ''}`,
    );
    output.print({ event: 'outcome', ...outcome }, [...checks, `Reward ${outcome.reward}`].join('\n'));
  },
};
