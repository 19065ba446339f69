/** `rehearse serve` with OpenEnv's own clients and validator, and under a crowd. */
import { execFileSync } from 'node:child_process';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { NO_DATA } from '../../src/core/dataset';
import { buildEnvironment } from '../../src/envs';
import { presetSettings } from '../../src/settings/presets';
import { resolveConfig } from '../../src/settings/resolve';
import { crowdTests } from '../support/crowd';
import { sessionsAt, startServer } from '../support/served';
import { PYTHON, program } from './python';

describe('the openenv package', () => {
  const token = 'made-up-for-this-test';
  let assistant: Awaited<ReturnType<typeof startServer>>;
  let search: typeof assistant;
  beforeAll(async () => {
    assistant = await startServer('--workers 1', { env: { REHEARSE_SERVER_TOKEN: token } });
    search = await startServer('--preset search --workers 1');
  });
  afterAll(() => Promise.all([assistant.stop(), search.stop()]));

  async function playedHere(preset: string, split: string, index: number) {
    const environment = buildEnvironment(resolveConfig([presetSettings(preset)]), NO_DATA);
    const task = (await environment.tasks(split))[index];
    const [episode, turns] = [await environment.open(task), await environment.solve(task)];
    const { messages, tools } = await episode.start();
    const observations = [messages];
    for (const turn of turns) observations.push((await episode.step(turn)).reply);
    const shown = observations.map((each) => each.map(({ role, content }) => ({ role, content })));
    return { turns, tools, shown, outcome: await episode.finish() };
  }

  test('its clients play the episodes that we do', async () => {
    const [code, tools] = [await playedHere('assistant', 'dev', 5), await playedHere('search', 'train', 3)];
    const input = JSON.stringify({
      assistant: assistant.url,
      token,
      turns: code.turns.map(({ content }) => content),
      search: search.url,
      query: tools.turns[0].toolCalls[0].arguments.query,
    });
    const seen = JSON.parse(execFileSync(PYTHON, ['test/interop/openenv_client.py'], { input, encoding: 'utf8' }));
    expect(seen.results.map(({ observation }) => observation.messages)).toEqual(code.shown);
    expect(code.outcome.reward).toBe(1);
    expect(seen.results.at(-1)).toMatchObject({ reward: 1, done: true });
    expect(seen.error).toContain('VALIDATION_ERROR');
    expect(seen.state.step_count).toBe(code.turns.length);
    expect(seen.tools).toEqual(tools.tools.map(({ parameters, ...tool }) => ({ ...tool, input_schema: parameters })));
    expect(seen.found).toBe(tools.shown[1][0].content);
    for (const { url } of [assistant, search]) await expect.poll(() => sessionsAt(url)).toBe(0);
  });

  test('its validator passes', async ({ annotate }) => {
    const args = ['validate', '--url', search.url, '--timeout', '60', '--json'];
    const report = JSON.parse(execFileSync(program('openenv'), args, { encoding: 'utf8' }));
    await annotate(`${report.summary.passed_count} of ${report.summary.total_count} criteria`);
    expect(report).toMatchObject({ passed: true, mode: 'simulation', summary: { failed_criteria: [] } });
  });
});

describe('a crowd', crowdTests);
