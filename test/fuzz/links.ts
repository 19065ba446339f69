/** The page's address, and the settings that it leads to. */
import assert from 'node:assert/strict';
import fc from 'fast-check';
import { configOf } from '../../src/settings/plan';
import { PRESETS } from '../../src/settings/presets';
import { listSettings } from '../../src/settings/resolve';
import { runConfigSchema } from '../../src/settings/schema';
import { hashOf, parseLink, VIEWS } from '../../src/ui/state/link';
import { storedText } from '../support/formats';
import { editedText, edits } from './edits';
import { anyText, nested, property, unlessRefused } from './property';

const path = fc.constantFrom(...listSettings().map((setting) => setting.path));
const preset = fc.constantFrom(...Object.keys(PRESETS));
const LINK = storedText('link.txt').trim();
const value = fc.oneof(
  anyText,
  fc.json({ maxDepth: 2 }),
  fc.nat(99).map(String),
  fc.constantFrom(99, 150, 20_000).map(nested),
);

export default {
  'a link comes back through a URL as it was made': property(
    200,
    fc.record({
      view: fc.constantFrom(...Object.keys(VIEWS)),
      item: fc.constantFrom('', '4', '4/dev', 'step-size'),
      plan: fc.record({ preset, settings: fc.dictionary(path, anyText) }),
      hide: fc.array(path),
    }),
    (link) =>
      assert.deepEqual(parseLink(new URL(hashOf(link), 'https://example.org').hash), {
        ...structuredClone(link),
        problem: undefined,
      }),
  ),

  'a damaged link says briefly why it sets nothing, or is written back the same': property(
    300,
    edits(['%', '&', '=', '?', '/', '#', ',', '&v=', '&job=', '&hide=', '&__proto__=', '%ED%A0%80']),
    (changes) => {
      const link = parseLink(editedText(LINK, changes));
      assert.ok(Object.hasOwn(VIEWS, link.view));
      if (link.problem) assert.ok(link.plan === undefined && link.problem.length < 200);
      // Escapes can carry a link past the limit on its length.
      if (!link.problem && hashOf(link).length <= 100_000) assert.deepEqual(parseLink(hashOf(link)), link);
    },
  ),

  'any values are refused, or make valid settings': property(
    20,
    fc.tuple(preset, fc.array(fc.tuple(fc.oneof(path, path, path, anyText), value), { maxLength: 2 })),
    async ([job, settings]) => {
      const query = settings.map((pair) => pair.map((text) => text.replace(/[%&+=]/g, encodeURIComponent)).join('='));
      const { plan } = parseLink(`#/train?job=${job}&${query.join('&')}`);
      const config = plan && (await unlessRefused(() => configOf(plan)));
      if (!config) return;
      assert.deepEqual(runConfigSchema.parse(config), config);
      assert.equal(config.env.source, undefined);
    },
  ),
};
