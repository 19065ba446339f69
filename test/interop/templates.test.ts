/** Exported chat templates, in transformers. */
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { writeChatFiles } from '../../src/export/model-folder';
import { TEMPLATE_CASES } from '../support/template-cases';
import { theirs } from './python';

test('each family’s template gives the tokens that training appended', async () => {
  const home = mkdtempSync(join(tmpdir(), 'rehearse-templates-'));
  onTestFinished(() => rmSync(home, { recursive: true }));
  const cases = TEMPLATE_CASES.map(({ chats }, index) => ({ folder: join(home, String(index)), chats }));
  for (const [index, { files, options }] of TEMPLATE_CASES.entries()) {
    const { folder } = cases[index];
    mkdirSync(folder);
    await writeChatFiles(
      async (name, parts) => writeFileSync(join(folder, name), Buffer.concat(parts)),
      files,
      options,
    );
  }
  const rendered = theirs('render_all', { cases });
  for (const [index, { name, chats }] of TEMPLATE_CASES.entries())
    expect.soft(rendered[index], name).toEqual(chats.map(({ tokens }) => tokens));
});
