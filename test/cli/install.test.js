// `cupola install` and `uninstall`, beside what the user's Jupyter already has.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { CLI } from '../support/kernel.js';
import { scratchFolder } from '../support/scratch.js';
import { unprivileged } from '../support/unprivileged.js';

const scratch = scratchFolder();
const SPEC = 'kernels/cupola/kernel.json';
const INSPECTOR = 'labextensions/cupola-inspector/package.json';
const WIDGETS = 'labextensions/@jupyter-widgets/jupyterlab-manager';

function cupola(args, env = {}) {
  const [command, ...words] = unprivileged(process.execPath, CLI, ...args);
  return spawnSync(command, words, { env: { ...process.env, ...env }, encoding: 'utf8' });
}

/** An environment whose Jupyter folder has these files. */
function environment(name, files = {}) {
  const prefix = scratch(name);
  const at = (path) => join(prefix, 'share/jupyter', path);
  const write = (path, text) => (mkdirSync(dirname(at(path)), { recursive: true }), writeFileSync(at(path), text));
  mkdirSync(prefix);
  for (const [path, text] of Object.entries(files)) write(path, text);
  return {
    at,
    write,
    json: (path) => JSON.parse(readFileSync(at(path), 'utf8')),
    listing: () => readdirSync(prefix, { recursive: true }).sort(),
    install: () => cupola(['install', '--prefix', prefix]),
    uninstall: () => cupola(['uninstall', '--prefix', prefix]),
  };
}

test('install adds three parts, and uninstall leaves what was there before', () => {
  const { at, json, listing, install, uninstall } = environment('with python', { 'kernels/python3/kernel.json': '{}' });
  const before = listing();
  assert.match(install().stdout, /the kernel, the extension and the widgets' front end/);
  assert.equal(install().status, 0);
  assert.equal(json(SPEC).display_name, 'TypeScript (Cupola)');
  assert.equal(json(SPEC).metadata.debugger, true);
  for (const path of [INSPECTOR, `${WIDGETS}/package.json`]) {
    assert.ok(existsSync(at(join(dirname(path), json(path).jupyterlab._build.load))));
  }
  assert.equal(uninstall().status, 0);
  assert.deepEqual(listing(), before);
  assert.match(uninstall().stdout, /Nothing of Cupola's/);
});

test("the user's own widgets stay, also when pip installs them over ours", () => {
  const early = environment('early', { [`${WIDGETS}/package.json`]: '"mine"' });
  assert.doesNotMatch(early.install().stdout, /widgets/);
  early.uninstall();
  assert.equal(early.json(`${WIDGETS}/package.json`), 'mine');

  const late = environment('late');
  late.install();
  late.write(`${WIDGETS}/install.json`, '{ "packageName": "jupyterlab_widgets" }');
  late.uninstall();
  assert.deepEqual([INSPECTOR, `${WIDGETS}/package.json`].map(late.at).map(existsSync), [false, true]);
});

test('--user is the default, where Jupyter finds the kernel, and widgets elsewhere on its path count', () => {
  const { at } = environment('user');
  const env = { JUPYTER_DATA_DIR: at(''), JUPYTER_PATH: '', JUPYTER_PREFER_ENV_PATH: '0' };
  assert.match(cupola(['install'], env).stdout, /the kernel and the extension in/);
  const { stdout } = spawnSync('jupyter', ['kernelspec', 'list', '--json'], { env: { ...process.env, ...env } });
  assert.equal(JSON.parse(stdout).kernelspecs.cupola.resource_dir, dirname(at(SPEC)));
  assert.equal(cupola(['uninstall', '--user'], env).status, 0);
  assert.ok(!existsSync(at('')));
});

test("the user's variables survive a second install, and their files an uninstall", () => {
  const { at, write, json, install, uninstall } = environment('edited');
  install();
  write(SPEC, JSON.stringify({ ...json(SPEC), env: { CUPOLA_NUM_THREADS: '3' } }));
  write('kernels/cupola/notes.txt', '');
  install();
  assert.equal(json(SPEC).env.CUPOLA_NUM_THREADS, '3');
  uninstall();
  assert.deepEqual(readdirSync(at('kernels/cupola')), ['notes.txt']);
});

test('another kernel of the same name is neither replaced nor removed', () => {
  const { json, install, uninstall } = environment('taken', { [SPEC]: '{ "argv": ["python"] }' });
  assert.match(install().stderr, /a kernel that Cupola did not install; rename/);
  assert.match(uninstall().stdout, /Nothing of Cupola's/);
  assert.deepEqual(json(SPEC).argv, ['python']);
});

test('a folder that cannot be written is named, with the remedy', () => {
  mkdirSync(scratch('locked'), { mode: 0o555 });
  const { status, stderr } = cupola(['install', '--prefix', scratch('locked')]);
  assert.equal(status, 1);
  assert.match(stderr, /locked\/share\/jupyter cannot be changed.*use --user/);
});
