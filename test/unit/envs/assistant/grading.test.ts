import { expect, test } from 'vitest';
import { SCENARIOS } from '../../../../src/envs/assistant/scenarios';
import { dataOf, named, play, playEdited, solutionOf, taskOf, world } from './play';

const LOG_IN =
  'for (const [app, password] of Object.entries(apis.supervisor.show_passwords())) apis[app].login({ password })';
const failed = (checks: { name: string; passed: boolean }[]) =>
  checks.flatMap(({ name, passed }) => (passed ? [] : [name]));

test.each(SCENARIOS.all.map(({ name }) => name))('collateral damage fails a right result of %s', async (scenario) => {
  const task = taskOf(scenario);
  const damage = (program: string) =>
    `${program}\n${LOG_IN}\napis.notes.delete_note({ ${named(task, 'delete_note', 'id')}: 1 })`;
  const strict = await playEdited(world(), task, damage);
  expect(strict).toMatchObject({
    reward: 0,
    success: false,
    metrics: { 'behaviour/collateral_damage': 1, 'goals/passed': 0 },
  });
  expect(strict.checks.filter(({ passed }) => !passed)).toEqual([
    { name: 'no collateral damage', passed: false, reason: 'note 1 was removed' },
  ]);
  expect(await playEdited(world({ collateral: false }), task, damage)).toMatchObject({ reward: 1, success: false });
});

test('without the check for damage, a missed goal still earns nothing', async () => {
  expect(await play(world({ collateral: false }), taskOf('pay-friend'), [])).toMatchObject({
    reward: 0,
    success: false,
  });
});

test('doing the right thing twice is damage', async () => {
  const { checks } = await playEdited(world(), taskOf('pay-friend'), (program) => `${program}\n${program}`);
  expect(failed(checks)).toEqual(['no collateral damage']);
});

test('half of the goals give half of goals/passed, and no reward', async () => {
  const outcome = await playEdited(world(), taskOf('pay-two'), (program) => program.split('\n')[0]);
  expect(outcome).toMatchObject({ reward: 0, metrics: { 'goals/passed': 0.5, 'behaviour/read_docs_first': 1 } });
});

test('what is undone is no change', async () => {
  const task = taskOf('pay-friend');
  const { changes, replies } = await play(world(), task, [
    `const [artist] = apis.music.list_followed()
    apis.music.unfollow_artist({ ${named(task, 'unfollow_artist', 'artist')}: artist })
    apis.music.follow_artist({ ${named(task, 'follow_artist', 'artist')}: artist })
    const copy = apis.files.copy_file({ ${named(task, 'copy_file', 'id')}: 1, folder: "spare" })
    apis.files.delete_file({ ${named(task, 'delete_file', 'id')}: copy.id })`,
  ]);
  expect(replies[0].content).toBe('ok');
  expect(changes).toEqual([]);
});

test('another way to the same final state passes', async () => {
  const task = taskOf('merge-playlists');
  const { source, target } = dataOf(task).values;
  const playlist = (api: string) => named(task, api, 'playlist');
  const { success } = await play(world(), task, [
    `${LOG_IN}
    for (const s of apis.music.show_playlist({ ${playlist('show_playlist')}: "${target}" }))
      apis.music.save_song({ ${named(task, 'save_song', 'id')}: s.id, playlist: "${source}" })
    apis.music.delete_playlist({ ${playlist('delete_playlist')}: "${target}" })
    apis.music.rename_playlist({ ${playlist('rename_playlist')}: "${source}", name: "${target}" })`,
  ]);
  expect(success).toBe(true);
});

test('the outcome spells out each change', async () => {
  const task = taskOf('pay-friend');
  const { changes, replies } = await play(world(), task, [
    'apis.notes.list_notes()[0]',
    `apis.notes.delete_note({ ${named(task, 'delete_note', 'id')}: 1 })
    apis.messages.update_contact({ ${named(task, 'update_contact', 'name')}: "Ben", phone: "555-4242" })
    apis.shop.search_products()
    apis.mail.block_sender({ ${named(task, 'block_sender', 'address')}: "ads@junk.example" })`,
  ]);
  const { id, ...note } = JSON.parse(replies[0].content);
  expect(changes).toEqual([
    'block 2 added: {"address":"ads@junk.example"}',
    'contact 2: phone "555-0101" → "555-4242"',
    `note ${id} removed: ${JSON.stringify(note)}`,
  ]);
});

test.each([
  ['folder-size', 'answer.toFixed(2)', true],
  ['folder-size', 'answer + 1', false],
  ['folder-size', 'undefined', false],
  ['top-song', '" " + answer.toUpperCase()', true],
  ['top-song', '"It is " + answer', false],
])('in %s, the answer %s passes: %s', async (scenario, answer, success) => {
  const task = taskOf(scenario);
  const [, program] = await solutionOf(world(), task);
  const outcome = await play(world(), task, [program, `apis.supervisor.complete_task({ answer: ${answer} })`]);
  expect(failed(outcome.checks)).toEqual(success ? [] : ['answer is right']);
});
