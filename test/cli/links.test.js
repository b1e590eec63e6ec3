// The links of the manual, the notebooks and the top-level pages.
import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { copyCourse } from '../../dist/cli/course.js';
import { filesBelow } from '../../dist/cli/files.js';
import { scratchFolder } from '../support/scratch.js';

const scratch = scratchFolder();

const pagesIn = (...folders) =>
  folders
    .flatMap((folder) => filesBelow(folder).map((file) => join(folder, file)))
    .filter((path) => /\.(md|ipynb)$/.test(path));

function proseOf(page) {
  const text = readFileSync(page, 'utf8');
  const parts = page.endsWith('.md')
    ? [text]
    : JSON.parse(text).cells.flatMap(({ cell_type, source }) => (cell_type === 'markdown' ? source : []));
  return parts.join('').replace(/```[^]*?```/g, '');
}

const linksOf = (page) =>
  [
    ...proseOf(page)
      .replace(/`[^`\n]*`/g, '')
      .matchAll(/\]\((?!http)([^)#]*)#?([^)]*)\)/g),
  ].map(([text, path, anchor]) => ({ text, target: path ? join(dirname(page), path) : page, anchor }));

/** As GitHub derives them from the headings. */
const anchorsOf = (page) =>
  (proseOf(page).match(/(?<=^#+ ).*/gm) ?? []).map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N}_ -]/gu, '')
      .replaceAll(' ', '-'),
  );

const brokenLinks = (pages) =>
  pages.flatMap((page) =>
    linksOf(page)
      .filter(({ target, anchor }) => !existsSync(target) || (anchor && !anchorsOf(target).includes(anchor)))
      .map(({ text }) => `${page}: ${text}`),
  );

test('every link and anchor resolves in the checkout', () => {
  assert.deepEqual(brokenLinks(['README.md', 'CHANGELOG.md', ...pagesIn('tutorials', 'notebooks', 'docs')]), []);
});

test("and in a user's copy of the course", (t) => {
  t.mock.method(console, 'error', () => {});
  assert.deepEqual(brokenLinks(pagesIn(dirname(scratch(copyCourse(scratch()))))), []);
});

test('the index lists every page of the manual', () => {
  const listed = linksOf('docs/README.md').map(({ target }) => target);
  assert.deepEqual(
    pagesIn('docs').filter((page) => !listed.includes(page)),
    ['docs/README.md'],
  );
});
