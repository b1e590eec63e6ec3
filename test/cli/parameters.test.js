// Notebooks as programs: parameters through the real papermill and through `cupola run`, and nbconvert's scripts.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { before, test } from 'node:test';
import { addPythonPackage, removePythonPackage, siteOf } from '../../dist/cli/python-package.js';
import { inferCells } from '../../dist/cli/exported-script.js';
import { injectedCell, takeParameters } from '../../dist/cli/parameters.js';
import { pythonDir } from '../../dist/system/paths.js';
import { CLI } from '../support/kernel.js';
import { scratchFolder } from '../support/scratch.js';

const at = scratchFolder();

function writeNotebook(name, sources, parametersAt) {
  const cells = sources.map((source, i) => ({
    id: `cell-${i}`,
    cell_type: 'code',
    source,
    metadata: { tags: i === parametersAt ? ['parameters'] : [] },
    outputs: [],
    execution_count: null,
  }));
  const metadata = {
    kernelspec: { name: 'cupola', display_name: 'Cupola', language: 'typescript' },
    language_info: { name: 'typescript', file_extension: '.ts' },
  };
  writeFileSync(at(name), JSON.stringify({ cells, metadata, nbformat: 4, nbformat_minor: 5 }));
}

const start = (program, ...args) =>
  spawnSync(program, args, {
    cwd: at(),
    env: { ...process.env, PYTHONPATH: at('site'), JUPYTER_PATH: at('jupyter'), PYTHONDONTWRITEBYTECODE: '1' },
    encoding: 'utf8',
  });
const cupolaRun = (...args) => start(process.execPath, CLI, 'run', ...args);
const python = (...args) => start(join(pythonDir, 'bin/python'), '-m', ...args);

const TEXT = 'a "b" \\ `${c}`\n%time 😀';
const GIVEN = Object.entries({
  gain: '2.0',
  n: '2',
  label: TEXT,
  isOn: 'false',
  big: '9007199254740993',
  limit: '-inf',
})
  .flatMap((pair) => ['-p', ...pair])
  .concat('-r', 'code', '007');
const PRINTED = `float64 int64 ${JSON.stringify([TEXT, false, '007'])} 9007199254740993n -Infinity`;

before(() => {
  addPythonPackage(at('site'));
  mkdirSync(at('jupyter/kernels/cupola'), { recursive: true });
  const argv = [process.execPath, CLI, 'kernel', '-f', '{connection_file}'];
  writeFileSync(at('jupyter/kernels/cupola/kernel.json'), JSON.stringify({ argv, display_name: 'Cupola' }));
  const defaults = `const gain = 1; // The factor
const n: number = 0.5
const label = 'x; y'; let isOn = true;
const code = '';
let big = 0;
let limit = 0;
const lists = { sizes: [0], weights: [0] };`;
  const report = `const dtypeOf = (x: number | number[]) => cp.array(x).dtype;
console.log(dtypeOf(gain), dtypeOf(n), JSON.stringify([label, isOn, code]), big, limit, dtypeOf(lists.sizes), dtypeOf(lists.weights))`;
  writeNotebook('job.ipynb', ['%typecheck off', defaults, report], 1);
});

test('papermill passes parameters, with their kinds', () => {
  const yaml = 'lists: { sizes: [1, 2], weights: [1.0, 2.0] }';
  const { status, stderr } = python(
    'papermill',
    'job.ipynb',
    'done.ipynb',
    ...GIVEN,
    '-y',
    yaml,
    '--stdout-file',
    'out',
  );
  assert.equal(status, 0, stderr);
  assert.doesNotMatch(stderr, /unknown parameter/);
  assert.equal(readFileSync(at('out'), 'utf8').split('\n').at(-2), `${PRINTED} int64 float64`);
});

test('cupola run gives the same values', () => {
  const { stdout, stderr } = cupolaRun(...GIVEN.slice(0, 3), 'job.ipynb', ...GIVEN.slice(3));
  assert.equal(stdout.split('\n').at(-2), `${PRINTED} int64 int64`, stderr);
});

test('a parameter that cannot be passed is an error', () => {
  const [misspelt] = takeParameters(['-p', 'gian', '2']);
  assert.throws(() => injectedCell(misspelt, ['n', 'gain']), /no parameter gian; did you mean gain\?/);
  assert.throws(() => takeParameters(['-y', 'n: 2']), /-y is papermill's own/);
  assert.throws(
    () => takeParameters(['-p', 'weights', '[3, 4]']),
    /no lists or objects; use papermill's -y for weights/,
  );
  assert.throws(() => takeParameters(['-p', 'n']), /needs a name and a value/);
  assert.deepEqual(takeParameters(['a', '--', '-p', '-y']), [[], ['a', '-p', '-y']]);
});

const CELLS = [
  '%typecheck off',
  'const a = cp.arange(3)\nshow(a)\n\nfunction show(x: NDArray) {\n  console.log(x)\n\n}',
  'const a = await Promise.resolve(cp.ones(2) * 2.0)',
  '[a].forEach(show)',
  '%%sh\necho one\n\necho two',
  '%env CUPOLA_TEST_VALUE=3\nconsole.log(process.env.CUPOLA_TEST_VALUE)\na[5]',
];

function checkScript(name) {
  const { stdout, stderr, status } = cupolaRun(name);
  assert.match(stdout, /\[0 1 2\]\n\[2\. 2\.\]\none\ntwo\n[^]*3\n$/, stderr);
  const line = readFileSync(at(name), 'utf8').split('\n').indexOf('a[5]') + 1;
  assert.match(stderr, new RegExp(`IndexError[^]*\\]:${line}:`));
  assert.equal(status, 1);
}

test("nbconvert's script runs, with its cells marked or not", () => {
  writeNotebook('steps.ipynb', CELLS);
  const { status, stderr } = python('nbconvert', '--to', 'script', 'steps.ipynb');
  assert.equal(status, 0, stderr);
  const marked = readFileSync(at('steps.ts'), 'utf8');
  assert.match(marked, /^\/\/ %% cell 5$/m);
  checkScript('steps.ts');
  writeFileSync(at('unmarked.ts'), marked.replace(/^\/\/ %%.*\n/gm, ''));
  checkScript('unmarked.ts');
});

test('a script that only declares a name again runs as cells', () => {
  writeFileSync(at('again.ts'), 'const x = 1\n\nconst x = 2\nconsole.log(x)\n');
  assert.equal(cupolaRun('again.ts').stdout, '2\n');
});

test('an ordinary module is not taken for cells', () => {
  assert.equal(
    inferCells('const text = `\n\n%time\n`\n\nvar x = 1;\n\nvar x = 2;\n\n[x].map(String)', false),
    undefined,
  );
  assert.equal(inferCells('export const x = 1\n\nconst x = 2', true), undefined);
  assert.equal(inferCells('const x = 1\nconst x = 2', true), undefined);
});

test("the Python package goes to a prefix's own interpreter, and comes out whole", () => {
  assert.ok(siteOf({ prefix: pythonDir }).endsWith('site-packages'));
  assert.equal(siteOf({ prefix: at() }), undefined);
  addPythonPackage(at('other'));
  assert.equal(removePythonPackage(at('other')), true);
  assert.deepEqual(readdirSync(at('other')), []);
});
