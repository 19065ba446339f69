/** Exports in PEFT, transformers and llama.cpp, and an adapter of PEFT's here. */
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { readChatFiles } from '../../src/chat/read-files';
import { uniformStream } from '../../src/core/seed';
import { countOf, loraLayout } from '../../src/model/layout';
import { readShape } from '../../src/model/policy';
import { resolveConfig } from '../../src/settings/resolve';
import { folderStore } from '../../src/store/node/folder-store';
import { largestGap } from '../support/model-checks';
import { platform, programIn, scoresOf } from '../support/program';
import { chatsFor } from '../support/template-cases';
import { PYTHON, theirs } from './python';

const SMOLLM2 = 'HuggingFaceTB/SmolLM2-135M-Instruct';
const GRANITE = 'ibm-granite/granite-4.0-350m';
const { LLAMA_CPP_CONVERTER: converter, LLAMA_CPP_BIN: programs } = process.env;
const [SAME, DIFFERENT] = [2e-3, 0.1];

describe.each(['bundled:search-v1', SMOLLM2, GRANITE])('%s', (model) => {
  const home = mkdtempSync(join(tmpdir(), 'rehearse-interop-'));
  const at = (path: string) => join(home, path);
  const { run } = programIn(home);
  let chats: ReturnType<typeof chatsFor>;
  let tokens: number[];
  let ours: number[];
  let python: ReturnType<typeof theirs>;
  afterAll(() => rmSync(home, { recursive: true }));

  beforeAll(async () => {
    const source = await platform.openModel(model);
    const config = resolveConfig([{ model, revision: source.revision, lora: { rank: 2, alpha: 6 } }]);
    const random = uniformStream(1);
    const zeros = new Float32Array(countOf(loraLayout(await readShape(source), 2)));
    const learner = {
      weights: zeros.map(() => 0.06 * (random() - 0.5)),
      firstMoments: zeros,
      secondMoments: zeros,
      updates: 0,
    };
    const store = folderStore(at('run'));
    await store.setHeader({ config, dataSha256: '' });
    await store.commit({ step: 0, learner, loop: {} }, [], []);
    for (const format of ['peft', 'merged']) run(`export --run run --format ${format} --out ${format}`);

    if (source.revision) {
      // The hub's own files, from our cache.
      mkdirSync(at('base'));
      for (const file of ['config.json', 'model.safetensors'])
        await writeFile(at(`base/${file}`), (await source.stream(file))?.chunks ?? []);
    } else symlinkSync(at('peft/base'), at('base'));
    chats = chatsFor(await readChatFiles(source), config.chat).toReversed();
    tokens = chats[0].tokens.slice(-48);
    ours = await scoresOf({ run: at('run') }, tokens);
    python = theirs('exchange', { home, tokens, chats });
  });

  test.for(['peft', 'merged'])('%s scores as we do, and unlike the base', async (format, { annotate }) => {
    const [gap, fromBase] = [largestGap(python[format], ours), largestGap(python[format], python.base)];
    await annotate(
      `${gap} from ours, ${fromBase} from the base; logits of adapter and merged ${python.logitGap} apart`,
    );
    expect(gap).toBeLessThan(SAME);
    expect(fromBase).toBeGreaterThan(DIFFERENT);
    expect(python.logitGap).toBeLessThan(SAME);
  });

  test('transformers renders the tokens of training', () => {
    expect(python.rendered).toEqual(chats.map((chat) => chat.tokens));
  });

  test('an adapter of PEFT’s scores here as there', async ({ annotate }) => {
    run(`import --adapter foreign --model ${model} --out imported`);
    const imported = await scoresOf({ run: at('imported') }, tokens);
    const [gap, fromBase] = [largestGap(imported, python.foreign), largestGap(imported, python.base)];
    await annotate(`${gap} from PEFT's, ${fromBase} from the base`);
    expect(gap).toBeLessThan(SAME);
    expect(fromBase).toBeGreaterThan(DIFFERENT);
  });

  // The converter knows tokenizers by their fingerprints, and a bundled model's is not among them.
  if (model === SMOLLM2)
    test.skipIf(!converter || !programs)(
      'as GGUF, it answers in llama.cpp as in transformers',
      async ({ annotate }) => {
        execFileSync(PYTHON, [converter as string, at('merged'), '--outtype', 'f32', '--outfile', at('model.gguf')], {
          stdio: 'pipe',
        });
        const args = [
          '-m',
          at('model.gguf'),
          '--jinja',
          '-st',
          '-p',
          'hello',
          '-n',
          '16',
          '--temp',
          '0',
          '-t',
          '1',
          '-c',
          '512',
          '--no-display-prompt',
        ];
        const said = execFileSync(join(programs as string, 'llama-completion'), args, {
          encoding: 'utf8',
          stdio: 'pipe',
        });
        await annotate(said);
        expect(python.answer.length).toBeGreaterThan(5);
        expect(said.replace('[end of text]', '').trim()).toBe(python.answer.trim());
      },
    );
});
