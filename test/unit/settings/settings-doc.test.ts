import { expect, test } from 'vitest';
import { jsonAt } from '../../../src/core/json';
import { PRESETS } from '../../../src/settings/presets';
import { listSettings, resolveConfig } from '../../../src/settings/resolve';

const code = (value) => (value === undefined ? '' : `\`${typeof value === 'string' ? value : JSON.stringify(value)}\``);

test('docs/settings.md is what the schema and the presets say', async () => {
  const presets = Object.values(PRESETS).map((preset) => resolveConfig([preset]));
  const rows = listSettings().map(({ path, description, choices, default: usual }) => {
    const own = presets
      .map((config) => code(jsonAt(config, path)))
      .map((value) => (value === code(usual) ? '' : value));
    const meaning =
      choices && choices.length > 1 ? `${description} One of ${choices.map(code).join(', ')}.` : description;
    return [code(path), code(usual), ...own, meaning];
  });
  const head = ['Setting', 'Default', ...Object.keys(PRESETS).map(code), 'Meaning'];
  const page = `# Settings

Give a setting as \`--set lora.rank=8\`, in a \`--config\` file as \`{"lora": {"rank": 8}}\`, or on the page. A run starts from
a preset, \`assistant\` unless named; a preset's column shows where it departs from the default.

<!-- Written by \`npx vitest run settings-doc --update\`. -->

${[head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n')}
`;
  await expect(page).toMatchFileSnapshot('../../../docs/settings.md');
});
