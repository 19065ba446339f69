import { expect, test } from 'vitest';
import { jsonAt } from '../../../src/core/json';
import { DEFAULT_PRESET, JOBS, PRESETS } from '../../../src/settings/presets';
import { listSettings, resolveConfig } from '../../../src/settings/resolve';
import { code, generatedPage, table } from '../../support/markdown';

const SETTINGS = listSettings();
const groupOf = ({ path }) => (path.includes('.') ? path.split('.')[0] : '');
const GROUPS = [...new Set(SETTINGS.map(groupOf))];
const inGroup = (group) => SETTINGS.filter((setting) => groupOf(setting) === group);

function row({ path, description, choices = [], default: usual }) {
  const named = choices.length < 2 || choices.every((choice) => description.includes(code(choice)));
  return [code(path), code(usual), named ? description : `${description} One of ${choices.map(code).join(', ')}.`];
}

/** A group whose settings all have the mark is written as `group.*`. */
function marked(mark) {
  return GROUPS.flatMap((group) => {
    const paths = inGroup(group).flatMap((setting) => (setting[mark] ? setting.path : []));
    return group !== '' && paths.length === inGroup(group).length ? `${group}.*` : paths;
  })
    .map(code)
    .join(', ');
}

test('the list of settings is what the schema says', async () => {
  const page = generatedPage('Settings', 'settings-doc', [
    `Give a setting as \`--set lora.rank=8\`, in a \`--config\` file as \`{"lora": {"rank": 8}}\`, or on the page.
Later sources win: the default below, the [preset](presets.md) or the saved run, \`--config\`,
named flags such as \`--seed\`, and \`--set\`.`,
    ...GROUPS.flatMap((group) => [
      `## ${group ? code(group) : 'General'}`,
      table(['Setting', 'Default', 'Meaning'], inGroup(group).map(row)),
    ]),
    '## Changing a saved run',
    `A resume may change only ${marked('resumable')}. Files may move, but their content must stay the same.`,
    `A branch may change anything except ${marked('fixedInBranch')}.`,
  ]);
  await expect(page).toMatchFileSnapshot('../../../docs/reference/settings.md');
});

test('the list of presets is what the descriptors say', async () => {
  const sections = Object.entries(PRESETS).flatMap(([name, preset]) => {
    const config = resolveConfig([preset]);
    const changed = SETTINGS.flatMap(({ path, default: usual }) => {
      const value = code(jsonAt(config, path));
      return value === code(usual) ? [] : `${path}=${value.slice(1, -1)}`;
    });
    return [`## ${code(name)}`, `On the page: "${JOBS[name].label}".`, ['```ini', ...changed, '```'].join('\n')];
  });
  const page = generatedPage('Presets', 'settings-doc', [
    `Choose a preset with \`--preset NAME\`. The default is ${code(DEFAULT_PRESET)}, or \`own\` with \`--env\`.
Each list shows where the preset differs from the [default settings](settings.md).`,
    ...sections,
  ]);
  await expect(page).toMatchFileSnapshot('../../../docs/reference/presets.md');
});
