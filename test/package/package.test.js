// Cupola outside its checkout: from the tarball and from git, read-only, with spaces in every path.
// The tests follow one user, and share one tarball and one JupyterLab.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { standinEnvironment } from '../../scripts/dev/standin-env.js';
import { root } from '../../scripts/steps.js';
import { freePorts } from '../support/kernel.js';
import { User } from './user.js';

const { cpSync, existsSync, mkdirSync, readFileSync, readdirSync, renameSync, rmSync, symlinkSync, writeFileSync } = fs;

const top = fs.mkdtempSync(join(tmpdir(), 'cupola-package-'));
function folder(name) {
  mkdirSync(join(top, name), { recursive: true });
  return join(top, name);
}
const [home, project] = [folder('my home'), folder('my project')];
const user = new User(home);
const dataDir = join(home, '.local/share/cupola');
const buildDir = () => join(dataDir, readdirSync(dataDir)[0]);
const packageIn = (place) => join(place, 'node_modules/cupola');
const prebuiltIn = (place) => join(packageIn(place), 'prebuilt', `linux-${process.arch}`);
const cupola = (place, ...args) => [join(place, 'node_modules/.bin/cupola'), ...args];
const filesBelow = (path) => readdirSync(path, { recursive: true }).sort();
const LESSON = '04-moving-data.ipynb';

/** A machine that has Node and nothing else. */
const BARE = { PATH: folder('only node'), CXX: '' };
symlinkSync(process.execPath, join(BARE.PATH, 'node'));
/** The same with `flock`, which set-up needs. */
const NO_TOOLS = { ...BARE, PATH: `${BARE.PATH}:${folder('only flock')}` };
symlinkSync(execFileSync('sh', ['-c', 'command -v flock'], { encoding: 'utf8' }).trim(), join(top, 'only flock/flock'));

/** Calls OpenBLAS, the FFT and a special function. */
const PROGRAM =
  'console.log(`${cp.linalg.inv(cp.multiply(cp.eye(40), 2)).sum()} ${cp.fft.fft(cp.arange(2)).real} ${cupyx.scipy.special.gamma(cp.array([5]))}`)';
const RESULT = '20.0 [ 1. -1.] [24.]\n';
const IMPORT = [process.execPath, '--input-type=module', '-e', `import { cp, cupyx } from 'cupola'; ${PROGRAM}`];
const script = join(top, 'program.ts');
writeFileSync(script, PROGRAM);

async function install(place, ...args) {
  writeFileSync(join(place, 'package.json'), '{ "type": "module" }');
  await user.run(place, ['npm', 'install', '--no-audit', '--no-fund', ...args]);
}

/** A project with a writable copy of the package, which is reached through links as pnpm lays them out. */
function linkedProject(name) {
  const [place, store] = [folder(name), folder(`${name}/node_modules/.store/cupola@0/node_modules`)];
  execFileSync('cp', ['-R', packageIn(project), store]);
  execFileSync('chmod', ['-R', 'u+w', store]);
  for (const name of readdirSync(join(project, 'node_modules')).filter((name) => !/^(\.|cupola$)/.test(name)))
    symlinkSync(join(project, 'node_modules', name), join(store, name));
  symlinkSync(join(store, 'cupola'), packageIn(place));
  symlinkSync('../cupola/scripts/cupola.js', join(folder(`${name}/node_modules/.bin`), 'cupola'));
  return place;
}

let packing, tarball;
before(async () => {
  packing = spawnSync('npm', ['pack', '--loglevel=error', '--pack-destination', top], { cwd: root, encoding: 'utf8' });
  assert.equal(packing.status, 0, packing.stderr);
  tarball = join(top, packing.stdout.trim().split('\n').at(-1));
  await install(project, '--ignore-scripts', tarball);
  await user.run(project, ['chmod', '-R', 'a-w', 'node_modules']);
  await assert.rejects(user.run(packageIn(project), ['mkdir', 'build']));
});

after(async () => {
  await user.stopAll();
  execFileSync('chmod', ['-R', 'u+w', top]);
  rmSync(top, { recursive: true });
});

describe('the tarball', () => {
  const machineCode = () =>
    filesBelow(prebuiltIn(project))
      .filter((path) => /\.node$|runner$|\.so\b/.test(path))
      .map((path) => join(prebuiltIn(project), path));
  const linkage = (file) => execFileSync('objdump', ['-p', file], { encoding: 'utf8' });
  const needs = () => JSON.parse(readFileSync(join(prebuiltIn(project), 'needs.json'), 'utf8'));

  test("is packed from the checkout's build, and leaves nothing there", () => {
    assert.match(packing.stderr, /^cupola: the packed binaries need glibc .*\n$/);
    assert.ok(!existsSync(join(root, 'prebuilt')));
  });

  test('holds its sources, lessons, binaries and licences, and nothing of the tests', () => {
    const installed = packageIn(project);
    for (const name of ['native', 'tutorials', 'notebooks', 'docs']) {
      const ours = filesBelow(join(root, name)).filter((path) => !path.includes('.ipynb_checkpoints'));
      assert.deepEqual(filesBelow(join(installed, name)), ours);
    }
    const sourcesIn = (folder) => filesBelow(join(folder, 'kernel')).filter((path) => /\.(ts|pyc?)$/.test(path));
    assert.deepEqual(
      sourcesIn(installed),
      sourcesIn(root).filter((path) => path.endsWith('.py')),
    );
    const present = (name) => existsSync(join(installed, name));
    assert.deepEqual(['LICENSE', 'NOTICES.md', 'test', 'build', 'scripts/dev'].filter(present), [
      'LICENSE',
      'NOTICES.md',
    ]);
    const files = filesBelow(prebuiltIn(project));
    assert.deepEqual(
      files.filter((path) => path.startsWith('native/Release/')),
      ['core.node', 'cuda.node', 'nvml.node', 'runner'].map((name) => `native/Release/cupola_${name}`),
    );
    const licence = readFileSync(
      join(
        prebuiltIn(project),
        files.find((path) => path.endsWith('LICENSE.txt')),
      ),
      'utf8',
    );
    const notices = readFileSync(join(installed, 'NOTICES.md'), 'utf8');
    for (const library of machineCode().flatMap((path) => /\/lib(?:scipy_)?([a-z]+)[^/]*$/.exec(path)?.[1] ?? []))
      for (const text of [licence, notices]) assert.match(text, new RegExp(library, 'i'));
  });

  test("has binaries that name none of this machine's folders, and need only the system's basic libraries", () => {
    const BASIC = /^(ld-linux[\w-]*|lib(c|m|mvec|dl|pthread|gcc_s|stdc\+\+|z))\.so\.\d$/;
    for (const file of machineCode()) {
      for (const text of [root, 'standin']) assert.ok(!readFileSync(file).includes(text), `${file} holds ${text}`);
      for (const [, path] of linkage(file).matchAll(/R(?:UN)?PATH +(.*)/g)) assert.equal(path, '$ORIGIN');
      for (const [, name] of linkage(file).matchAll(/NEEDED +(.*)/g))
        assert.ok(BASIC.test(name) || existsSync(join(dirname(file), name)), `${file} needs ${name}`);
    }
  });

  test('records the newest symbol versions that its binaries ask for', () => {
    const text = machineCode().map(linkage).join('');
    const newest = (pattern) => Math.max(...Array.from(text.matchAll(pattern), ([, minor]) => Number(minor)));
    assert.deepEqual(needs(), {
      glibc: `2.${newest(/\bGLIBC_2\.(\d+)/g)}`,
      'libstdc++': `3.4.${newest(/\bGLIBCXX_3\.4\.(\d+)/g)}`,
    });
  });

  const { glibcVersionRuntime } = process.report.getReport().header;
  const skip =
    (process.arch !== 'x64' || !['2.35', '2.36'].includes(glibcVersionRuntime)) &&
    'the manual gives the needs of a tarball that is packed on Debian 12 or Ubuntu 22.04 for x86-64';
  test('needs the libraries that the manual says', { skip }, () => {
    const page = (path) => readFileSync(join(root, path), 'utf8');
    for (const path of ['README.md', 'docs/command-line.md'])
      assert.ok(page(path).includes(`glibc ${needs().glibc}`), path);
    assert.ok(page('docs/command-line.md').includes(`GLIBCXX_${needs()['libstdc++']}`));
  });
});

describe('with only Node on PATH', () => {
  test('an import and `cupola run` work at once, and set nothing up', async () => {
    assert.equal(await user.run(project, IMPORT, BARE), RESULT);
    assert.equal(await user.run(project, cupola(project, 'run', script), BARE), RESULT);
    const lesson = join(packageIn(project), 'tutorials', LESSON);
    assert.match(await user.run(project, cupola(project, 'run', lesson), BARE), /\[1 2 3 4 5\]/);
    assert.ok(!existsSync(dataDir));
  });

  test('so they do through links, as pnpm lays packages out', async () => {
    const place = linkedProject('linked');
    assert.equal(await user.run(place, IMPORT, BARE), RESULT);
    assert.equal(await user.run(place, cupola(place, 'run', script), BARE), RESULT);
  });

  test('the command runs from a folder with no packages, as that of a global install does', async () => {
    const elsewhere = folder('elsewhere');
    writeFileSync(join(elsewhere, 'imports.ts'), `import { cp, cupyx } from 'cupola'; ${PROGRAM}`);
    assert.equal(await user.run(elsewhere, cupola(project, 'run', 'imports.ts'), BARE), RESULT);
  });

  test('a program has types', async () => {
    const program = `import { cp, type NDArray } from 'cupola';
      const total: NDArray = cp.arange(5).sum();
      // @ts-expect-error: the types know this is a number
      const wrong: string = total.ndim;
      console.log(String(total), wrong);`;
    writeFileSync(join(project, 'main.ts'), program);
    await user.run(project, ['node_modules/.bin/tsc', '--strict', '--module', 'nodenext', 'main.ts'], BARE);
    assert.equal(await user.run(project, [process.execPath, 'main.js'], BARE), '10 0\n');
  });

  test('doctor names the binaries, and finds nothing broken', async () => {
    const report = await user.run(project, cupola(project, 'doctor'), BARE);
    assert.match(report, /ok +build +prebuilt for glibc 2\.\d+ .*my project/);
    assert.match(report, /warning +compiler +no C\+\+ compiler.*Only your own kernels/);
    assert.match(report, /warning +jupyterlab +.*needs Python/);
    assert.match(report, /ok +openblas/);
  });

  test('what needs Python or a compiler says so', async () => {
    writeFileSync(join(project, 'raw.ts'), "cp.RawKernel('__global__ void k() {}', 'k')([1], [1], [])");
    await assert.rejects(user.run(project, cupola(project, 'run', 'raw.ts'), BARE), /C\+\+ compiler.*install g\+\+/);
    const env = { ...NO_TOOLS, CUPOLA_DATA_DIR: folder('bare data') };
    for (const args of [['lab'], ['setup', '--cuda']])
      await assert.rejects(user.run(project, cupola(project, ...args), env), /no Python 3\.10/);
    const output = await user.run(project, cupola(project, 'install', '--prefix', folder('bare jupyter')), env);
    assert.match(output, /widgets' front end could not be fetched: no Python/);
    assert.match(output, /Installed the kernel and the extension/);
  });
});

test('a GPU runs with the prebuilt CUDA addon, on the stand-in driver', async () => {
  writeFileSync(join(project, 'gpu.ts'), `${PROGRAM}; console.log(cp.cuda.is_available())`);
  const output = await user.run(project, cupola(project, 'run', 'gpu.ts'), standinEnvironment());
  assert.equal(output, `${RESULT}true\n`);
  assert.ok(!existsSync(dataDir));
});

/** Reaches each part that reads a file of the package, starts a worker or loads a dependency late. */
const TOUR = [
  "cp.RawKernel('#include <cuda_fp16.h>\\nextern \"C\" __global__ void k(double* x) { x[0] = 7; }', 'k')([1], [1], [globalThis.x = cp.zeros(1)]); print('raw', globalThis.x)",
  "print('jit', cp.vectorize((v: number) => v + 1)(cp.arange(2)))",
  "print('blas', cp.linalg.inv(cp.eye(40) * 2).sum(), 'fft', cp.fft.fft(cp.ones(4)).real)",
  'plot.line(cp.arange(3))',
  "plot.spec({ mark: 'point', data: { values: [{}] } })",
  '%typecheck warn',
  'const wrong: string = cp.zeros(1).ndim',
];

const checkoutPython = join(root, 'build/python');

/** Lets pip find JupyterLab's packages installed already. The checkout's set-up has tested unpacking them. */
function lendJupyterLab(environment) {
  const [python] = readdirSync(join(environment, 'lib'));
  const packagesOf = (prefix) => join(prefix, 'lib', python, 'site-packages');
  writeFileSync(join(packagesOf(environment), 'checkout.pth'), packagesOf(checkoutPython));
  for (const path of ['etc', 'share/jupyter/lab', 'bin/jupyter-lab'])
    cpSync(join(checkoutPython, path), join(environment, path), { recursive: true });
}

describe('with Python', () => {
  const NO_COMPILER = { CXX: 'no-such-compiler' };
  const prefix = join(top, 'my jupyter');

  test("install fetches only the widgets' front end", async () => {
    const output = await user.run(project, cupola(project, 'install', '--prefix', prefix), NO_COMPILER);
    assert.match(output, /Installed .* and the widgets' front end/);
    assert.doesNotMatch(output, /JupyterLab|building/);
    const unwritable = { CUPOLA_DATA_DIR: packageIn(project) };
    await assert.rejects(user.run(project, cupola(project, 'setup'), unwritable), /cannot write to.*CUPOLA_DATA_DIR/);
  });

  test('lab compiles nothing, serves a writable copy of the course, and overwrites nothing', async () => {
    lendJupyterLab(join(buildDir(), 'python'));
    const copy = join(project, 'cupola-course');
    mkdirSync(copy);
    writeFileSync(join(copy, LESSON), 'my work');
    const [port] = await freePorts(1);
    const lab = user.start(project, cupola(project, 'lab', '--no-browser', `--port=${port}`), NO_COMPILER);
    const [, address, token] = await lab.prints(/(http:\/\/127\.0\.0\.1:\d+)\/\S*token=(\w+)\s/);
    // Jupyter prints its address just before it listens.
    for (let tries = 0; tries < 600 && !(await fetch(`${address}/api`).catch(() => false)); tries++) await sleep(100);
    const request = async (path, options) => {
      const response = await fetch(address + path, { headers: { Authorization: `token ${token}` }, ...options });
      assert.ok(response.ok, `${path}: ${response.status}`);
      return response;
    };
    const page = await request('/');
    assert.match(page.url, /\/lab\/tree\/cupola-course\/01-/);
    assert.match(await page.text(), /"cupola-inspector"/);
    const { kernelspecs } = await (await request('/api/kernelspecs')).json();
    assert.ok(kernelspecs.cupola.spec.argv[1].startsWith(project));
    for (const path of ['01-arrays-on-a-gpu.ipynb', 'notebooks/04-quantum.ipynb']) {
      const { writable, content } = await (await request(`/api/contents/cupola-course/${path}`)).json();
      assert.equal(writable, true);
      await request(`/api/contents/cupola-course/${path}`, {
        method: 'PUT',
        body: JSON.stringify({ type: 'notebook', content }),
      });
    }
    assert.equal(readFileSync(join(copy, LESSON), 'utf8'), 'my work');
    await request('/api/shutdown', { method: 'POST' });
    assert.equal(await lab.ended, 0, lab.output);
  });

  test('the installed kernel runs every part, under another home folder too', async () => {
    const cell = (source) => ({ cell_type: 'code', source, metadata: {}, outputs: [], execution_count: null });
    const notebook = { nbformat: 4, nbformat_minor: 4, metadata: {}, cells: TOUR.map(cell) };
    writeFileSync(join(project, 'tour.ipynb'), JSON.stringify(notebook));
    const jupyter = [join(checkoutPython, 'bin/jupyter'), 'execute', '--kernel_name=cupola', '--inplace', 'tour.ipynb'];
    await user.run(project, jupyter, { HOME: folder('another home'), JUPYTER_PATH: join(prefix, 'share/jupyter') });
    const { cells } = JSON.parse(readFileSync(join(project, 'tour.ipynb'), 'utf8'));
    const [raw, jit, libraries, ...plots] = cells.map(({ outputs }) => JSON.stringify(outputs));
    assert.match(raw, /raw \[7\.\]/);
    assert.match(jit, /jit \[1 2\]/);
    assert.match(libraries, /blas 20\.0 fft \[4\. 0\. 0\. 0\.\]/);
    for (const plot of plots.slice(0, 2)) assert.match(plot, /image\/png/);
    assert.match(await user.run(project, cupola(project, 'run', 'tour.ipynb')), /not assignable to type 'string'/);
    await user.run(project, cupola(project, 'uninstall', '--prefix', prefix));
    assert.ok(!existsSync(prefix));
  });
});

/**
 * What `prepare` finds in npm's clone. Installing the packages and compiling take minutes, and the checkout has done both
 * by the same steps, so it lends its products. The source's ID and the packed course are left for `prepare` to write.
 */
const BORROW = [
  `rm -rf node_modules dist extension/labextension && ln -s '${root}node_modules' . && mkdir -p build/stamps`,
  ...['dist', 'extension/labextension', 'build/stamps/typescript', 'build/stamps/extension'].map(
    (path) => `cp -R '${root}${path}' ${path}`,
  ),
  'rm dist/source-id extension/labextension/static/course.json',
].join(' && ');

/** The working tree as a fresh clone would have it, but naming no packages for npm to install. */
async function commitSources(source) {
  const isSource = (path) =>
    !/^(\.git|build|dist|node_modules|extension\/(lib|labextension))$/.test(relative(root, path));
  cpSync(root, source, { recursive: true, filter: isSource });
  const manifest = JSON.parse(readFileSync(join(source, 'package.json'), 'utf8'));
  manifest.scripts.prepare = `${BORROW} && ${manifest.scripts.prepare}`;
  writeFileSync(join(source, 'package.json'), JSON.stringify({ ...manifest, dependencies: {}, devDependencies: {} }));
  const author = ['-c', 'user.name=test', '-c', 'user.email=test@localhost'];
  for (const args of [['init'], ['add', '.'], [...author, 'commit', '-m', 'Test']])
    await user.run(source, ['git', ...args]);
}

describe('without binaries that load', () => {
  const [source, fromGit] = [folder('source'), folder('with packages/from git')];
  const compiling = {
    CMAKE_CXX_COMPILER_LAUNCHER: join(root, 'test/package/reuse-objects.sh'),
    CHECKOUT_OBJECTS: join(root, 'build/native/native'),
  };
  let newer;

  test('binaries for another architecture are named', async () => {
    const place = linkedProject('foreign');
    renameSync(prebuiltIn(place), join(dirname(prebuiltIn(place)), 'linux-s390x'));
    await assert.rejects(
      user.run(place, IMPORT),
      /binaries for linux-s390x, and this machine is linux-.*`cupola setup`/,
    );
  });

  test('a damaged addon does not crash set-up', async () => {
    const place = linkedProject('damaged');
    fs.truncateSync(join(prebuiltIn(place), 'native/Release/cupola_core.node'), 2 ** 16);
    await assert.rejects(
      user.run(place, cupola(place, 'setup'), NO_TOOLS),
      /do not load here.*building from source\n.*no C\+\+/,
    );
  });

  test('binaries for a newer glibc say what they need', async () => {
    newer = linkedProject('newer');
    const core = join(prebuiltIn(newer), 'native/Release/cupola_core.node');
    writeFileSync(core, readFileSync(core, 'latin1').replaceAll('GLIBC_2.17\0', 'GLIBC_9.17\0'), 'latin1');
    const explanation =
      /do not load here \(.*GLIBC_9\.17.* not found.*They need glibc .*this machine has glibc .*`cupola setup`/;
    await assert.rejects(user.run(newer, IMPORT), explanation);
    await assert.rejects(user.run(newer, cupola(newer, 'doctor')), /error +build .*do not load here/);
  });

  test('git gives the files of the tarball, without its binaries', async () => {
    await commitSources(source);
    symlinkSync(join(project, 'node_modules'), join(dirname(fromGit), 'node_modules'));
    await install(fromGit, `git+${pathToFileURL(source)}`);
    const expected = filesBelow(packageIn(project)).filter((path) => !path.startsWith('prebuilt'));
    assert.deepEqual(filesBelow(packageIn(fromGit)), expected);
    await assert.rejects(user.run(fromGit, IMPORT), /no prebuilt binaries.*`cupola setup`/);
  });

  test('set-up builds from source and is killed, and a `cupola run` that waited for it finishes the work', async () => {
    const first = user.start(newer, cupola(newer, 'setup'), compiling);
    await first.prints(/do not load here.*building from source[^]*building the native addons/);
    const second = user.start(newer, cupola(newer, 'run', script), compiling);
    await second.prints(/waiting for another set-up/);
    const hasObject = () => filesBelow(join(buildDir(), 'native')).some((path) => /^native\/.*\.cc\.o$/.test(path));
    const compiles = () => {
      try {
        return hasObject();
      } catch (error) {
        // CMake makes and removes folders meanwhile.
        if (error.code !== 'ENOENT') throw error;
      }
    };
    while (!compiles()) assert.equal(await Promise.race([first.ended, sleep(100)]), undefined, first.output);
    assert.equal(await first.kill('SIGKILL'), 'SIGKILL');
    assert.equal(await second.ended, 0, second.output);
    assert.match(second.output, /building the native addons/);
    assert.doesNotMatch(second.output, /installing OpenBLAS/);
    assert.ok(second.output.endsWith(RESULT), second.output);
    assert.equal(await user.run(newer, IMPORT, BARE), RESULT);
    assert.match(await user.run(newer, cupola(newer, 'doctor')), /ok +build +from source/);
  });

  test('the install from git has the same sources, and so shares that build', async () => {
    assert.equal(await user.run(fromGit, ['npx', 'cupola', 'setup']), '');
    assert.equal(readdirSync(dataDir).length, 1);
    assert.equal(await user.run(fromGit, IMPORT), RESULT);
    writeFileSync(join(fromGit, 'raw.ts'), TOUR[0]);
    assert.equal(await user.run(fromGit, cupola(fromGit, 'run', 'raw.ts')), 'raw [7.]\n');
  });

  test('other sources with the same version number would build elsewhere', async () => {
    const { sourceId } = await import(pathToFileURL(join(source, 'scripts/bootstrap.js')));
    assert.ok(buildDir().endsWith(sourceId()));
    writeFileSync(join(source, 'native/added.h'), '');
    assert.ok(!buildDir().endsWith(sourceId()));
  });
});
