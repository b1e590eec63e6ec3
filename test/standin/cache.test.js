// The cache of compiled kernels on disk.
import assert from 'node:assert/strict';
import { mkdtempSync, readFileSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { runWith, startWith } from '../support/child.js';

const root = mkdtempSync(join(tmpdir(), 'cupola-'));
after(() => rmSync(root, { recursive: true }));
const settings = { CUPOLA_CACHE_DIR: join(root, 'cache') };
const folder = join(settings.CUPOLA_CACHE_DIR, 'kernels');
const body = `process.umask(0); const a = cp.array([1, 2]); console.log(cp.add(a, 1), cp.add(a, 2), counter('compilations'))`;

test('processes that compile one kernel at once all succeed, and leave one entry that the next finds', async () => {
  for (const { stdout, stderr } of await Promise.all([1, 2, 3].map(() => startWith(settings, body)))) {
    assert.match(stdout, /^\[2 3\] \[3 4\] [01]\n$/);
    assert.equal(stderr, '');
  }
  assert.equal(readdirSync(folder).length, 1);
  assert.equal(runWith(settings, body).stdout, '[2 3] [3 4] 0\n');
});

test('only the user can read or write it', () => {
  for (const path of [folder, join(folder, readdirSync(folder)[0])]) assert.equal(statSync(path).mode & 0o077, 0, path);
});

test('a damaged entry is compiled again, and mended', () => {
  const path = join(folder, readdirSync(folder)[0]);
  const entry = readFileSync(path);
  const flipped = Buffer.from(entry);
  flipped[entry.length >> 1] ^= 1;
  for (const damaged of [flipped, entry.subarray(0, 40), '']) {
    writeFileSync(path, damaged);
    assert.equal(runWith(settings, body).stdout, '[2 3] [3 4] 1\n');
  }
  assert.equal(runWith(settings, body).stdout, '[2 3] [3 4] 0\n');
});
