// One run of the real Vitest, with a project for each pool and one without the plugin.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { before, test } from 'node:test';
import { REPORT, bundledProject } from '../support/bundled-project.js';
import { differentPairs, equalPairs } from '../support/pairs.js';

const at = bundledProject(
  {
    'vitest.config.js': `
      import cupola from 'cupola/vite';
      const project = (name, pool, plugins, server) => ({ plugins, test: { name, pool, server, testTimeout: 0, include: [name + '.test.ts'] } });
      const asIfInstalled = { deps: { external: [/dist/] } };
      export default { test: {
        projects: [project('syntax', 'threads', [cupola()]), project('mocks', 'forks', [cupola()]), project('plain', 'threads', [], asIfInstalled)],
        coverage: { enabled: true, reporter: 'json', reportOnFailure: true, exclude: ['pairs.js'] },
        reporters: [['json', { outputFile: 'results.json' }], 'default'],
      } };`,
    'syntax.test.ts': `
      import { np } from 'cupola';
      import { expect, test } from 'vitest';
      import { report } from './src/lib';
      test('cell syntax', () => {
        expect(report()).toEqual(${JSON.stringify(REPORT)});
        expect(np.arange(2) * 2.0).toStrictEqual(np.array([0.0, 2.0]));
      });
      test('meant to fail', () => {
        expect(np.array([1.5, 2.5]) + 1).toEqual(np.array([2.5, 4.5]));
      });
      import { once } from 'node:events';
      import { Worker } from 'node:worker_threads';
      test('a worker', async () => {
        expect(await once(new Worker(new URL('./worker.js', import.meta.url)), 'message')).toEqual([1]);
      });`,
    'worker.ts': `
      import { parentPort } from 'node:worker_threads';
      import { np } from 'cupola';
      parentPort!.postMessage(np.arange(4).reshape(2, 2)[0, 1].tolist());`,
    'mocks.test.ts': `
      import { np } from 'cupola';
      import { expect, test, vi } from 'vitest';
      import { boost, gain } from './src/other';
      const { level, seen } = vi.hoisted(() => {
        const levels = [0.5, 1.5];
        return { level: levels[0] + levels[1], seen: vi.fn() };
      })
      vi.mock(import('./src/other'), async (original) => ({ ...(await original()), boost: (m) => (seen(m), m[0, 1] * level) }))
      test('mocks are hoisted', () => {
        expect(Number(boost(np.array([[1, 2], [3, 4]])))).toBe(4);
        expect(seen).toHaveBeenCalledWith(np.array([[1, 2], [3, 4]]));
        expect(seen).toHaveBeenCalledWith(expect.any(np.ndarray));
        expect(gain).toBe(2);
      });`,
    'pairs.js': readFileSync(new URL('../support/pairs.js', import.meta.url)),
    'plain.test.ts': `
      import { expect, test } from 'vitest';
      import { differentPairs, equalPairs } from './pairs.js';
      for (const matcher of ['toEqual', 'toStrictEqual']) {
        const compare = ([a, b], isEqual) => (isEqual ? expect(a) : expect(a).not)[matcher](b);
        test.for(Object.entries(equalPairs))('equal: %s', ([, make]) => compare(make(), true));
        test.for(Object.entries(differentPairs))('different: %s', ([, make]) => compare(make(), false));
      }`,
  },
  ['vitest', '@vitest/coverage-v8'],
);

const readJson = (path) => JSON.parse(readFileSync(at(path), 'utf8'));

let output;
before(() => {
  const { stdout, stderr } = spawnSync(process.execPath, ['node_modules/vitest/vitest.mjs', 'run'], {
    cwd: at(),
    env: { ...process.env, NO_COLOR: '1' },
    encoding: 'utf8',
  });
  output = stdout + stderr;
});

function statusesOf(name) {
  const file = readJson('results.json').testResults.find((each) => each.name === at(`${name}.test.ts`));
  return file.assertionResults.map(({ status }) => status);
}

test('tests, what they import and their workers have cell syntax', () => {
  assert.deepEqual(statusesOf('syntax'), ['passed', 'failed', 'passed'], output);
});

test('a failure shows the values that differ, at its own line', () => {
  assert.match(output, /- +4\.5,\n\+ +3\.5,[^]*syntax\.test\.ts:10:42/);
  assert.doesNotMatch(output, /backend/);
});

test('vi.mock and vi.hoisted are hoisted, with no warning', () => {
  assert.deepEqual(statusesOf('mocks'), ['passed'], output);
  assert.doesNotMatch(output, /Warning/);
});

test('arrays compare by value without the plugin', () => {
  const count = 2 * Object.keys(equalPairs).length + 2 * Object.keys(differentPairs).length;
  assert.deepEqual(statusesOf('plain'), Array(count).fill('passed'), output);
});

test('coverage names the lines and the functions that did not run', () => {
  const { statementMap, s, fnMap, f } = readJson('coverage/coverage-final.json')[at('src/lib.ts')];
  const missed = (counts, lineOf) => [...new Set(Object.keys(counts).flatMap((id) => (counts[id] ? [] : lineOf(id))))];
  assert.deepEqual(
    missed(s, (id) => statementMap[id].start.line),
    [7, 8],
  );
  assert.deepEqual(
    missed(f, (id) => fnMap[id].decl.start.line),
    [7],
  );
});
