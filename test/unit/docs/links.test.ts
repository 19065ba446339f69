/** The manual points only at what exists, and so does the code that points at the manual. */
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';

const read = (path) => readFileSync(path, 'utf8');
const filesIn = (folder, names) =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((path) => names.test(path))
    .map((path) => join(folder, path));
const PAGES = ['README.md', ...filesIn('docs', /\.md$/)];
const withoutCodeBlocks = (text) => text.replace(/^```[\s\S]*?^```$/gm, '');

/** As GitHub makes them. A repeated heading gets a number. */
function anchorsOf(text) {
  const slugs = [...withoutCodeBlocks(text).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  );
  return slugs.map((slug, index) => {
    const earlier = slugs.slice(0, index).filter((other) => other === slug).length;
    return earlier === 0 ? slug : `${slug}-${earlier}`;
  });
}

function linksOf(page, text = read(page)) {
  return [...withoutCodeBlocks(text).matchAll(/\]\((?![a-z]+:)([^)\s]+)\)/g)].map(([, link]) => {
    const [path, anchor] = link.split('#');
    return { link, target: path ? join(dirname(page), path) : page, anchor };
  });
}

function brokenLinks(page, text) {
  return linksOf(page, text)
    .filter(({ target, anchor }) => !existsSync(target) || (anchor && !anchorsOf(read(target)).includes(anchor)))
    .map(({ link }) => link);
}

/** A comment that opens a code block names a file for the reader to create. A test filter may name only a file's start. */
function missingPaths(text) {
  const paths = text
    .replace(/^```\w+\n\/\/ \S+$/gm, '')
    .matchAll(/(vitest run )?(?<![\w./-])((?:src|test|bench|scripts|examples)\/[\w./-]*\w)/g);
  const matchesFilter = (start) => filesIn('test', /\.test\.ts$/).some((file) => file.startsWith(start));
  return [...paths]
    .filter(([, isFilter, path]) => !existsSync(path) && !(isFilter && matchesFilter(path)))
    .map(([, , path]) => path);
}

test.each(PAGES)('%s has no broken link, and names no missing file', (page) => {
  expect([...brokenLinks(page), ...missingPaths(read(page))]).toEqual([]);
});

test('a wrong link, anchor or path is noticed', () => {
  const text = '[a](LICENSE) [b](gone.md) [c](#limits) [d](#gone) `src/rl` `src/gone.ts` `npx vitest run test/gone`';
  expect([...brokenLinks('README.md', text), ...missingPaths(text)]).toEqual([
    'gone.md',
    '#gone',
    'src/gone.ts',
    'test/gone',
  ]);
});

test('the index links to every page', () => {
  const linked = ['README.md', 'docs/README.md', ...linksOf('docs/README.md').map(({ target }) => target)];
  expect(PAGES.filter((page) => !linked.includes(page))).toEqual([]);
});

test('every page that the code names exists', () => {
  const named = ['src', 'examples', 'scripts', 'test', 'bench', 'experiments']
    .flatMap((folder) => filesIn(folder, /\.(tsx?|js|py|css|html)$/))
    .flatMap((file) => (read(file).match(/\bdocs\/[\w/-]+\.md/g) ?? []).map((page) => ({ file, page })));
  expect(named.length).toBeGreaterThan(0);
  expect(named.filter(({ page }) => !existsSync(page))).toEqual([]);
});
