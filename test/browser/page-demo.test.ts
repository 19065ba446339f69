/** The bundled demo, and every view of it, on the page as it is shipped. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import Papa from 'papaparse';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { expectAccessible } from './page/checks';
import type { PageDriver } from './page/driver';
import { TINY } from './page/inputs';
import { Visitors } from './page/visitors';

const visitors = new Visitors();
const WEIGHTS = 'Weights SHA-256';
const SMALL = 'v=1&job=assistant&steps=4&tasksPerStep=8&eval.every=2&eval.devTasks=12&eval.testTasks=24';
const link = (query: string, site = visitors.site.isolated) => `${site}#/train?${query}`;

async function downloaded(user: PageDriver, button: string) {
  const [download] = await Promise.all([user.page.waitForEvent('download'), user.press(button)]);
  return {
    name: download.suggestedFilename(),
    mimeType: 'application/zip',
    buffer: readFileSync(await download.path()),
  };
}

test('the first screen needs under 150 kB of script, one press trains, and no other site is asked', async () => {
  const { site } = visitors;
  const user = await visitors.visit(`${site.isolated}favicon.svg`);
  const requests: string[] = [];
  user.page.context().on('request', (request) => requests.push(request.url()));
  await user.page.goto(site.isolated);
  await user.unfold('Settings');
  expect(await user.form.innerText()).toMatch(/The untrained agent\s+✕ Failed.*knows no English beyond this world/s);
  // The run manager's worker is counted too, though the screen does not wait for it.
  const scripts = requests.filter((url) => url.endsWith('.js')).map((url) => url.slice(site.isolated.length));
  expect(scripts.join()).toMatch(/index.*manager-worker/);
  expect(scripts.reduce((sum, file) => sum + gzipSync(readFileSync(join(site.folder, file))).length, 0)).toBeLessThan(
    150_000,
  );
  await expectAccessible(user);

  await user.press('Train');
  await user.reach(1);
  for (const text of [/about .* left · on the processor/, /\d+ of 128 passed the checks/])
    await user.run.getByText(text).waitFor();
  await user.press('Pause');
  await user.rested();
  expect(await user.fact('Model')).toBe('bundled:assistant-v1');
  expect(requests).toContain(`${site.isolated}models/assistant-v1/model.safetensors`);
  expect(requests.filter((url) => !url.startsWith(site.isolated))).toEqual([]);
  expect(requests.filter((url) => /sqlite3|sql-inputs|published-run/.test(url))).toEqual([]);
});

describe('a run of the demo', { tags: 'slow' }, () => {
  let user: PageDriver;
  let weights: string;

  beforeAll(async () => {
    user = await visitors.newcomer(link(SMALL));
    await user.press('Train');
    expect(await user.rested()).toBe('Finished at step 4');
    weights = await user.fact(WEIGHTS);
  });
  afterAll(() => user?.page.context().close());

  test('ends on before and after, which agrees with its evaluations', async () => {
    const section = user.page.getByRole('region', { name: 'Before and after' });
    const [, before, after] = /Of 24 test tasks .* passed (\d+) before and (\d+) after/.exec(await section.innerText());
    const onTest = (await user.evaluations()).filter(([, split]) => split === 'test');
    expect(onTest.map(([, , success]) => Math.round(0.24 * Number.parseFloat(success)))).toEqual([
      Number(before),
      Number(after),
    ]);
    expect(await section.locator('.verdict').allInnerTexts()).toEqual(['✕ Failed', '✓ Passed']);
    await expectAccessible(user);
  });

  test('says of each value in the legend which step it is from, and how many episodes it counts', async () => {
    const chart = user.run.locator('.chart').first();
    const sources = () => chart.locator('.legend small').allInnerTexts();
    const from = (step: number, episodes: number) => `at step ${step}, on ${episodes} episodes, 0 left out`;
    expect((await sources()).toSorted()).toEqual([from(4, 12), from(4, 24), from(4, 64)]);
    // Step 2 is half way along, and test was last measured at step 0.
    await chart.locator('svg').first().hover();
    await expect.poll(async () => (await sources()).toSorted()).toEqual([from(0, 24), from(2, 12), from(2, 64)]);
  });

  test('is found again by its address in a new tab, and by Back', async () => {
    const tab = await visitors.drive(await user.page.context().newPage(), user.page.url());
    await tab.run.waitFor();
    await tab.go('Runs');
    await tab.page.goBack();
    expect(await tab.rested()).toBe('Finished at step 4');
    await tab.page.close();
  });

  test('opens up a step: checks, changes, the formula and the tokens', async () => {
    await user.go('Inspect');
    await user.field('Step').selectOption({ label: 'Step 1: training' });
    const group = user.page.getByRole('region', { name: 'The chosen group' });
    await group
      .getByText(/Changes to the world/)
      .first()
      .click();
    expect(await group.locator('.changes li').first().innerText()).toMatch(/ added: |→/);
    const formulas = await group.locator('.formula > :last-child').allInnerTexts();
    const passed = (await group.locator('.verdict').allInnerTexts()).map((text) => Number(text.includes('Passed')));
    expect(new Set(passed).size).toBe(2);
    for (const [i, formula] of formulas.entries()) {
      const others = passed.toSpliced(i, 1);
      const [filled, result] = formula.split(' → ');
      expect(filled).toBe(`${passed[i]} − (${others.join(' + ')}) / 7`);
      expect(Number(result.replace('−', '-'))).toBeCloseTo(passed[i] - others.reduce((a, b) => a + b) / 7, 2);
    }
    await expectAccessible(user);

    await user.unfold('The group as a graph');
    const boxes = group.locator('.graph li');
    expect(await boxes.filter({ hasText: 'Turn 1 of' }).locator('.dots i').count()).toBe(8);
    await user.page.getByRole('radio', { name: 'Advantage' }).check();
    const tokens = group.locator('.tokens').nth(passed.indexOf(1));
    expect((await tokens.locator('.prompt').allTextContents()).join('')).toContain(
      await group.locator('.task').innerText(),
    );
    expect(await tokens.locator('.model.up').count()).toBe(await tokens.locator('.model').count());
    expect(await tokens.locator('.tool').count()).toBeGreaterThan(0);
    await user.page.getByRole('radio', { name: 'How the update moved it' }).check();
    expect(await group.locator('.movers li').first().innerText()).toMatch(/\d+% [↗↘] \d+%/);
    await expectAccessible(user);
  });

  test('forks an episode, and the chosen checkpoint goes on from the edited action', async () => {
    await user.go('Train');
    const after = user.page.getByRole('article', { name: 'After: step 4' });
    await after.waitFor();
    const turns = await after.locator('.action p').allInnerTexts();
    await after.getByRole('button', { name: 'Fork at turn 1' }).click();
    const episode = user.page.getByRole('region', { name: 'The episode' });
    const played = async (button: string) => {
      await user.press(button);
      await episode.locator('output .verdict').waitFor();
      return { actions: await episode.locator('.action p').allInnerTexts(), text: await episode.innerText() };
    };
    expect(await user.field('Your turn').inputValue()).toBe(turns[0]);
    expect(await played('Let the agent go on')).toEqual({ actions: turns, text: expect.stringContaining('✓ Passed') });

    await user.press('Fork at turn 1');
    await user.field('Your turn').fill('print(6 * 7)');
    const edited = await played('Let the agent go on');
    expect(edited.text).toMatch(/YOU.*print\(6 \* 7\)\s+TOOL\s+42\s+AGENT/s);
    await expectAccessible(user);

    await user.press('Start over');
    await user.field('Agent').selectOption('0');
    expect((await played('Let the agent go on')).text).toContain('✕ Failed');
  });

  test('lets a person do a task with the same tools', async () => {
    await user.press('Leave this fork, and choose a task');
    await user.unfold('A solution');
    const help = user.page.getByRole('complementary', { name: 'Help' });
    await help.getByRole('button', { name: 'Use' }).first().waitFor();
    for (const [turn, use] of (await help.getByRole('button', { name: 'Use' }).all()).entries()) {
      await use.click();
      await user.field('Your turn').press('Control+Enter');
      await user.button(`Fork at turn ${turn + 1}`).waitFor();
    }
    expect(await user.page.locator('main output').innerText()).toMatch(/✓ Passed\s+Reward 1/);
  });

  test('is renamed, saved, and opened in another browser, where a branch repeats it step by step', async () => {
    const name = '=1+1 <b>mine</b>';
    await user.go('Runs');
    await user.press('Rename assistant-v1, seed 1');
    await user.field('Name').fill(name);
    await user.press('Done');
    const file = await downloaded(user, `Save ${name}`);
    expect(file.name).toBe('1-1-b-mine-b.rehearse.zip');

    const other = await visitors.visit();
    await other.go('Runs');
    await other.page.getByLabel('Open a run file').setInputFiles({ ...file, buffer: file.buffer.subarray(0, 9000) });
    expect(await other.alert.innerText()).toMatch(/rehearse.zip is not a whole zip file/);
    await other.page.getByLabel('Open a run file').setInputFiles(file);
    await other.press(`Branch ${name}`);
    await other.field('Checkpoint').selectOption('2');
    await other.field('steps').waitFor();
    await expectAccessible(other);
    await other.press('Make the branch');
    await other.run.waitFor();
    expect(await other.rested()).toBe('Paused at step 2 of 4');
    await other.press('One step');
    expect(await other.rested()).toBe('Paused at step 3 of 4');
    await other.page.reload();
    expect(await other.rested()).toBe('Paused at step 3 of 4');
    await other.press('Resume');
    await other.rested();
    expect(await other.fact(WEIGHTS)).toBe(weights);

    await other.go('Runs');
    expect(await other.savedRuns.locator('strong').allInnerTexts()).toEqual([`${name}, from step 2`, name]);
    expect(await other.page.locator('main').innerText()).toMatch(/2 runs in this browser, using [\d.]+ MB/);
    expect(await other.page.locator('b').count()).toBe(0);
  });

  test('is compared with another seed and another method, and exported as CSV', async () => {
    for (const settings of [{ seed: 2 }, { method: 'grpo', steps: 1 }]) {
      await user.go('Train');
      await user.press('Reset');
      await user.start({ settings: { ...settings, 'eval.test': true } });
      await user.rested();
    }
    await user.go('Runs');
    const rows = user.page.locator('.differences tbody tr');
    await rows.first().waitFor();
    expect(await rows.allInnerTexts()).toEqual(['seed\t1, 2\t2', 'steps\t4\t1', 'method\tloop\tgrpo']);
    expect(await user.curveShows()).toEqual(['1. =1+1 <b>mine</b> and 1 more seed', '2. assistant-v1, grpo, seed 2']);
    await expectAccessible(user);
    const { data } = Papa.parse((await downloaded(user, 'Metrics as CSV')).buffer.toString(), {
      header: true,
      skipEmptyLines: true,
    });
    expect(data.filter(({ event }) => event === 'step')).toHaveLength(9);
    expect(data[0]).toMatchObject({ run: "'=1+1 <b>mine</b>", event: 'eval', step: '0', split: 'dev', tasks: '12' });
  });
});

describe('a link', { tags: 'slow' }, () => {
  test('carries the settings and hides what its maker chose', async () => {
    const lecturer = await visitors.visit();
    await lecturer.fill({ settings: { seed: 7, 'env.deployment': 'office' } });
    await lecturer.press('Share');
    for (const name of ['Runs', 'The choice of job', 'seed'])
      await lecturer.page.getByRole('checkbox', { name, exact: true }).check();
    await expectAccessible(lecturer);
    const student = await visitors.visit(await lecturer.field('Link').inputValue());
    await student.unfold('Settings');
    await student.field('steps').waitFor();
    expect(await student.page.getByRole('list', { name: 'Changed settings' }).locator('code').allInnerTexts()).toEqual([
      'seed=7',
      'env.deployment=office',
    ]);
    expect(await student.page.getByRole('navigation').getByRole('link').allInnerTexts()).toEqual([
      'Train',
      'Inspect',
      'Try it',
      'Chat',
      'Lessons',
      'Speed',
    ]);
    expect(await Promise.all(['Job', 'seed', 'steps'].map((name) => student.field(name).count()))).toEqual([0, 0, 1]);
    await student.start({ steps: 0, settings: { 'eval.every': 0, 'eval.test': false } });
    await student.rested();
    expect([await student.fact('House rules'), await student.fact('Training')]).toEqual([
      'office',
      expect.stringMatching(/seed 7$/),
    ]);

    await student.page.goto(link('v=1&job=search&lora.rnk=4'));
    await student.form.waitFor();
    await student.press('Train');
    expect(await student.refusal()).toMatch(/no setting "lora.rnk". Did you mean "lora.rank"/);
  });

  test('downloads nothing until a click, and says what a click will download', async () => {
    const before = visitors.hub.requests.length;
    const user = await visitors.visit(`${visitors.site.isolated}#/try?v=1&job=assistant&model=${TINY}`);
    await user.field('Your turn').waitFor();
    expect(await user.page.locator('main').innerText()).toContain(`Playing downloads ${TINY}`);
    await user.go('Train');
    expect(await user.form.innerText()).toContain(`This downloads ${TINY}`);
    expect(visitors.hub.requests.length).toBe(before);
    await user.start({ steps: 0, settings: { 'eval.every': 0, 'eval.test': false } });
    await user.idle();
    expect(visitors.hub.requests.length).toBeGreaterThan(before);
  });
});

test('a lesson runs its experiment, and explains it with those numbers', { tags: 'slow' }, async () => {
  const user = await visitors.visit();
  await user.go('Lessons');
  await expectAccessible(user);
  await user.page.getByRole('link', { name: 'Which tokens learn' }).click();
  await user.page.getByRole('radio').first().check();
  await user.press('Run the experiment');
  const findings = user.page.getByRole('list', { name: 'What your runs show' });
  expect(await findings.innerText()).toMatch(/✓.*\d%.*✓.*\d%/s);
  await expectAccessible(user);
});

test('the lesson on the recorded run explains its terms, trains nothing, and keeps its place over a reload', {
  tags: 'slow',
}, async () => {
  const user = await visitors.visit(`${visitors.site.isolated}#/lessons/geoquery`);
  const { page } = user;
  const [guess, findings] = [page.getByRole('radio').nth(1), page.getByRole('list', { name: 'What the record shows' })];
  await user.unfold('Terms from earlier lessons');
  await page.getByText(/^A rollout is an episode/).waitFor();
  await guess.check();
  expect(await findings.count()).toBe(0);
  await user.press('Show the run');
  await findings.waitFor();
  await page.reload();
  expect(await findings.innerText()).toMatch(/^✓.*46% to 79%.*40% to 63%/s);
  expect([await guess.isChecked(), await guess.isDisabled()]).toEqual([true, true]);
  await page.getByLabel('Example').selectOption({ label: 'Which rivers cross Oregon?' });
  await page.getByRole('article', { name: 'After' }).getByText('columbia').first().waitFor();
  await expectAccessible(user);
  await user.go('Runs');
  expect(await user.savedRuns.getByRole('button').count()).toBe(0);
});

test('a larger model is fetched when it is first used, and then kept', { tags: 'slow' }, async () => {
  const user = await visitors.visit(link(`${SMALL}&steps=1`), { serviceWorkers: 'allow' });
  await user.page.waitForFunction(() => navigator.serviceWorker.controller !== null);
  const keptModels = () =>
    user.page.evaluate(async () => {
      const requests = await (await caches.open((await caches.keys())[0])).keys();
      return requests.flatMap(({ url }) => /models\/(.*)\/model.safetensors/.exec(url)?.[1] ?? []).sort();
    });
  expect(await keptModels()).toEqual(['assistant-v1', 'household-v1', 'search-v1']);
  await user.page.getByLabel('Model size').selectOption('bundled:assistant-medium-v1');
  await user.press('Train');
  expect(await user.rested()).toBe('Finished at step 1');
  expect(await keptModels()).toEqual(['assistant-medium-v1', 'assistant-v1', 'household-v1', 'search-v1']);
});

test('after one visit to a host with no isolation headers, it trains offline, with threads', {
  tags: 'slow',
}, async () => {
  const user = await visitors.visit(link(`${SMALL}&steps=1&engine.threads=2`, visitors.site.plain), {
    serviceWorkers: 'allow',
  });
  await user.page.waitForFunction(() => navigator.serviceWorker.controller !== null);
  await visitors.site.close(); // so this test must be the last
  await user.page.context().setOffline(true);
  await user.page.reload();
  await user.press('Train');
  expect(await user.rested()).toBe('Finished at step 1');
  expect(await user.fact('Backend')).toMatch(/on 2 threads/);
  expect(await user.transcript('Step 1: training')).toContain('apis.');

  await user.press('Reset');
  await user.page.getByLabel('Model size').selectOption('bundled:assistant-medium-v1');
  await user.press('Train');
  expect(await user.refusal()).toMatch(/^The site cannot be reached.*assistant-medium-v1.*Go online/);
});
