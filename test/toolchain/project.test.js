// `cupola check` and `cupola build`, on projects as users write them.
import assert from 'node:assert/strict';
import { existsSync, readFileSync, readdirSync, symlinkSync } from 'node:fs';
import { before, describe, test } from 'node:test';
import { inCheckout, projectWith, runIn } from '../support/project.js';

await import('../../dist/cells/language/internals.js');
const { ts } = await import('../../dist/cells/compiler/typescript.js');
const { check } = await import('../../dist/toolchain/check.js');
const { build } = await import('../../dist/toolchain/build.js');

const OPTIONS = { module: 'nodenext', target: 'es2023', lib: ['es2023'], strict: true, skipLibCheck: true };

const LIBRARY = {
  'package.json': { name: 'library', type: 'module', exports: './dist/index.js' },
  'base.json': { compilerOptions: { ...OPTIONS, module: 'preserve', jsx: 'react', jsxFactory: 'tag' } },
  'tsconfig.json': {
    extends: './base.json',
    compilerOptions: { noEmit: true, allowImportingTsExtensions: true, paths: { '@/*': ['./src/*'] } },
    include: ['src'],
  },
  'src/index.ts': `
    export * from './model.ts';
    export * from '@/numbers';
    export { row } from './view';
    export const worker = [new URL('view.tsx', import.meta.url).href, import.meta.resolve('./model.ts'), './model.ts'];
    export const later = () => import('./forms #1.js');`,
  'src/numbers/index.ts': `import { cp, type NDArray } from 'cupola';
    import settings from './settings.json' with { type: 'json' };
    export const gain = 2.0, size = settings.size;
    export const add = (a: NDArray, b: NDArray) => a + b;
    export const times = (x: number) => cp.arange(2) * x;
    export const doubled = (xs: NDArray[]) => total(xs).item() * 2;
    export function total(xs: NDArray[]) { let sum = 0; for (const x of xs) sum += x.sum(); return sum; }
    export function fail(a: NDArray) {
      return a + cp.ones(7);
    }`,
  'src/numbers/settings.json': { size: 3 },
  'src/model.ts': `import { cp, cupyx, jit, type NDArray } from 'cupola';
    export class Model {
      readonly w = cp.zeros(2);
      loss = 0;
      step(g: NDArray) { this.w -= 0.5 * g; this.loss = (this.w ** 2).sum(); }
    }
    export function triangle(n: number) {
      const a = cp.zeros(n);
      for (let i = 1; i < n; i++) a[i] = a[i - 1] + 1;
      return a.sum();
    }
    export const squaring = () => jit((x: NDArray) => x * x);
    export const doubling = () => cupyx.jit.rawkernel((x: NDArray) => { x[cupyx.jit.grid(1)] *= 2; });
    export const plus = cp.add;
    export const line = () => cp.poly1d([1, 2]) * 2;`,
  'src/forms #1.ts': `import { cp, type Complex, type NDArray } from 'cupola';
    export const half = 0.5;
    export const bounded = <T extends NDArray>(a: T, i: number) => { const b = a; b += 1; return -b[i, 1]; };
    export const either = <T extends NDArray | number>(a: T) => a * 2;
    export const keyed = <T extends Record<string, NDArray>>(o: T, k: keyof T) => o[k]! * 2;
    export const frozen = (a: Readonly<NDArray>) => a[0, 1] / 2;
    export const masked = (a: NDArray) => { a[(a < 0) | (a == 9)] = 0; return a[[0, 1]]; };
    export const squared = (z: Complex) => z * z + cp.complex(0, 1);
    export const kept = (xs: NDArray[]) => xs.map((x) => x * 2).filter((x) => x.sum() > 0);
    export const raw = (a: NDArray) => a.toTypedArray().map((v) => v * 2);`,
  'src/view.tsx': `import type { NDArray } from 'cupola';
    const tag = (name: string, _: unknown, ...parts: unknown[]) => \`<\${name}>\${parts.join('')}\`;
    declare namespace tag.JSX { interface IntrinsicElements { tr: object } type Element = string; }
    export const row = (m: NDArray) => <tr>it's {String(m[0, 1] + 1)}</tr>;`,
};

describe('a library', () => {
  const { at, write, node, cupola } = projectWith(LIBRARY);
  const read = (name) => readFileSync(at(name), 'utf8');
  before(() => assert.deepEqual(runIn(at(), build), { status: 0, stdout: '' }));

  test('is declared with its true types, and with no path of this machine', () => {
    const declarations = ['numbers/index', 'model', 'forms #1'].map((name) => read(`dist/${name}.d.ts`)).join('');
    for (const expected of [
      'add: (a: NDArray, b: NDArray) => NDArray',
      'total(xs: NDArray[]): any',
      'loss: any',
      '(a: T, i: number) => NDArray',
      '(a: T) => number | NDArray',
      '(z: Complex) => Complex',
      'kept: (xs: NDArray[]) => NDArray[]',
    ])
      assert.ok(declarations.includes(expected), `${expected} is not in\n${declarations}`);
    const files = readdirSync(at('dist'), { recursive: true }).filter((name) => name.includes('.'));
    const isLocal = (name) => [at(), inCheckout('')].some((folder) => read(`dist/${name}`).includes(folder));
    assert.deepEqual(files.filter(isLocal), []);
  });

  test('runs under bare Node, and loads TypeScript only for a hot loop', () => {
    write({
      'use.js': `
        import { createRequire } from 'node:module';
        import { cp } from 'cupola';
        import * as library from 'library';
        import { tiering } from '${inCheckout('dist/cells/hot-loops.js')}';
        const isLoaded = () => Object.keys(createRequire(import.meta.url).cache).some((path) => path.endsWith('/typescript.js'));
        const [model, x] = [new library.Model(), cp.arange(4, { dtype: 'float32' })];
        model.step(cp.array([2, 4]));
        console.log(\`\${model.loss} \${library.triangle(5)}\`, library.row(cp.eye(2)), library.size, (await library.later()).half, isLoaded());
        console.log(\`\${library.triangle(20001)}\`, isLoaded(), tiering.counts.turns > 10000);
        library.doubling()([1], [4], [x]);
        console.log(\`\${library.squaring()(x)}\`);
        library.fail(x);`,
    });
    const { stdout, stderr } = node('--enable-source-maps', 'use.js');
    assert.equal(stdout, "5.0 10.0 <tr>it's 1.0 3 0.5 false\n200010000.0 true true\n[ 0.  4. 16. 36.]\n", stderr);
    assert.ok(stderr.includes(`fail (${at('src/numbers/index.ts')}:9:16)`), stderr);
  });

  test('keeps the kinds of numbers across its boundary, and its loops, under the module hooks', () => {
    write({
      'kept/tsconfig.json': { compilerOptions: { jsx: 'preserve' } },
      'kept/view.tsx': 'export default () => <p />;',
      'old.cts': 'export = 1;',
      'use.ts': `
        import { gain, times, triangle } from 'library';
        import { row } from './src/view.js';
        console.log(row(cp.eye(2)));
        for (const name of ['./kept/view.tsx', './old.cjs']) await import(name).catch(({ message }) => console.error(message));
        console.log([times(2), times(2.0), cp.arange(2) * gain].map((a) => a.dtype).join(), \`\${triangle(20001)}\`);`,
    });
    const { stdout, stderr } = cupola('run', 'use.ts');
    assert.equal(stdout, "<tr>it's 1.0\nint64,float64,float64 200010000.0\n", stderr);
    assert.match(stderr, /cannot run JSX; set "jsx": "react-jsx"[^]*old.cts is CommonJS.*name it .mts/);
  });

  test("has the built files' addresses, as for a worker", async () => {
    const { worker } = await import(at('dist/index.js'));
    assert.deepEqual(worker, [`file://${at('dist/view.js')}`, `file://${at('dist/model.js')}`, './model.ts']);
  });

  test('can be required, and says when it was built for another version', () => {
    write({ 'dist/old.js': read('dist/view.js').replace(/(expectVersion\(\.\.\.\[")[^"]+/, '$10.0.9') });
    const { stdout, stderr } = node('-e', "console.log(require('library').gain); require('./dist/old.js')");
    assert.equal(stdout, '2\n');
    assert.match(stderr, /src\/view.tsx was built with Cupola 0\.0, and this is .*; build it again/);
  });

  test('has declarations that plain TypeScript accepts, which also catches a[i, j]', () => {
    write({ 'plain.ts': `import { add, line } from './dist/index.js';\nadd(line().coeffs, line().roots)[0, 1];` });
    const { options } = ts.convertCompilerOptionsFromJson({ ...OPTIONS, skipLibCheck: false }, at());
    const program = ts.createProgram([at('plain.ts')], options);
    const own = program.getSourceFiles().filter(({ fileName }) => fileName.startsWith(at()));
    assert.equal(own.length, 6);
    assert.deepEqual(
      own.flatMap((file) => program.getSemanticDiagnostics(file)).map(({ code }) => code),
      [2695],
    );
  });
});

describe('check', () => {
  const { at, cupola } = projectWith({
    'tsconfig.json': { files: [], references: [{ path: './app' }] },
    'core/tsconfig.json': { compilerOptions: { ...OPTIONS, composite: true, outDir: 'out' } },
    'core/index.ts': `import type { NDArray } from 'cupola';\nexport const twice = (a: NDArray) => a * 2;`,
    'app/tsconfig.json': {
      compilerOptions: { ...OPTIONS, composite: true, checkJs: true, noUncheckedIndexedAccess: true },
      references: [{ path: '../core' }],
    },
    'app/main.ts': [
      `import { cp } from 'cupola';`,
      `import { twice } from '../core/index.js';`,
      `const a = twice(cp.eye(2)), n = 1, list = [[1]];`,
      `const text: string = a + a;`,
      `n += 1;`,
      `list[0, 1];`,
      `(a - 1).reshap();`,
      `a * 'two';`,
      `cp.sum(a, { axes: 0 });`,
      `// @ts-expect-error`,
      `a[0, 1];`,
      `export const untyped = (x) => x;`,
      `const [[xx, yy], [u, v], [row]] = [cp.meshgrid(a, [1], { sparse: true }), cp.ix_([0], [1]), cp.nonzero(a)];`,
      `xx * yy * u * v * cp.broadcast_arrays(a, 1)[1] * a[row, 0];`,
    ].join('\n'),
    'app/plain.js': [
      `import { cp } from 'cupola';`,
      `const m = cp.eye(2), at = { row: 0 };`,
      `m[at.row, 1];`,
      `m == 1;`,
      `[m['0, 1'], m[0], m == null, m === m, 'm is ' + m, at.row + 1];`,
    ].join('\n'),
    'app/habits.ts': `
      import { cp, type NDArray } from 'cupola';
      export const mean = (a: cp.ndarray): number => np.mean(a);
      export const sum = (a: NDArray): number => (print(a.sum()), a.sum());`,
    'app/printing.ts': `import { print } from 'cupola';\nprint(1);`,
    'app/sound.ts': 'export const one = 1;',
    'script.ts': 'const a = cp.ones([2, 2]);\na[0, 1] += 1;\nprint(a.nope);',
  });

  test('reports the real errors of projects that refer to each other, unbuilt, as tsc does', () => {
    const { status, stdout } = runIn(at(), () => check([]));
    assert.deepEqual(
      [...stdout.matchAll(/^app\/main.ts\((\d+,\d+)\): error TS(\d+): /gm)].map(
        ([, place, code]) => `${place} ${code}`,
      ),
      [
        '4,7 2322',
        '5,1 2588',
        '6,6 2695',
        '7,9 2551',
        '8,1 2362',
        '8,5 2363',
        '9,13 2769',
        '10,1 2578',
        '12,25 7006',
        '14,52 18048',
      ],
      stdout,
    );
    assert.deepEqual(
      stdout.match(/^app\/plain.js.*?;/gm),
      [3, 4].map((line) => `app/plain.js(${line},1): error TS2365: A .js file has no array syntax;`),
    );
    assert.match(
      stdout,
      /'cp'\. Import types such as NDArray.*\n.*'np'\. Only cells have it.*\n.*'print'\. Only cells.*\n.*with item\(\)/,
    );
    assert.doesNotMatch(stdout, /printing/);
    assert.match(stdout, /Unknown keyword 'axes'; did you mean 'axis'\?/);
    assert.equal(status, 2);
    assert.ok(!existsSync(at('core/out')));
  });

  test('takes files: of a project, and scripts, which have the globals of cupola run', () => {
    const { status, stdout } = cupola('check', 'script.ts', 'app/sound.ts');
    assert.equal(stdout, "script.ts(3,9): error TS2339: Property 'nope' does not exist on type 'NDArray'.\n");
    assert.equal(status, 2);
  });

  test('refuses what it cannot check', () => {
    assert.throws(() => check([at('absent')]), /there is no file or folder/);
    assert.throws(() => check([], at('absent.json')), /there is no file .*absent.json/);
    assert.throws(() => check([inCheckout('README.md')]), /neither a TypeScript file nor a tsconfig file/);
  });

  test('a build goes through the references, and writes nothing for a project with errors', () => {
    assert.throws(() => runIn(at(), () => build(undefined, 'out')), /only lists others/);
    const { status, stdout } = runIn(at(), () => build('app', 'built'));
    assert.match(stdout, /^app\/main.ts\(4,7\): error TS2322: Type 'NDArray'/m);
    assert.deepEqual([status, existsSync(at('core/out/index.js')), existsSync(at('built'))], [1, true, false]);
  });
});

test('build refuses to write among the sources, and to emit CommonJS', () => {
  const { at, write, cupola } = projectWith({
    'tsconfig.json': { compilerOptions: OPTIONS },
    'src/a.ts': 'export const a = 1;',
    'src/a.js': 'written by hand',
  });
  const refuses = (message) => assert.throws(() => runIn(at(), build), message);
  assert.match(cupola('build', '-p', '.', '--outDir', 'src').stderr, /src holds the source src\/a.ts/);
  assert.equal(readFileSync(at('src/a.js'), 'utf8'), 'written by hand');
  write({ 'package.json': {} });
  refuses(/src\/a.ts is CommonJS.*set "type": "module"/);
  write({ 'tsconfig.json': { compilerOptions: { module: 'commonjs' } } });
  refuses(/set "module": "nodenext"/);
});

test("the manual's ESLint configuration sees true types", async () => {
  const manual = readFileSync(inCheckout('docs/projects.md'), 'utf8');
  const block = (language) => new RegExp(`^\`\`\`${language}\n([^]*?)^\`\`\``, 'm').exec(manual)[1];
  const { at } = projectWith({
    'tsconfig.json': block('json'),
    'eslint.config.js': block('js'),
    'src/a.ts': `${block('ts')}export const f = (a: NDArray) => (-a + a[0, 1] * 2).sum();\nPromise.resolve();`,
  });
  for (const name of ['typescript', 'typescript-eslint'])
    symlinkSync(inCheckout(`node_modules/${name}`), at(`node_modules/${name}`));
  // Plugins are sought beside TypeScript, which is only a link here.
  ts.sys.getExecutingFilePath = () => at('node_modules/typescript/lib/typescript.js');
  process.env.CI = 'true';
  const { ESLint } = await import('eslint');
  const [{ messages }] = await new ESLint({ cwd: at() }).lintFiles('src');
  assert.deepEqual(
    messages.map(({ ruleId, message }) => ruleId ?? message),
    ['@typescript-eslint/no-floating-promises'],
  );
});
