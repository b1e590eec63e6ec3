// The plugins, in the real bundlers. Each bundle then runs under bare Node.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { rollup } from '@rollup/wasm-node';
import forEsbuild from 'cupola/esbuild';
import forRollup from 'cupola/rollup';
import forVite from 'cupola/vite';
import * as esbuild from 'esbuild';
import * as vite from 'vite';
import { REPORT, bundledProject } from '../support/bundled-project.js';

const at = bundledProject({
  'node_modules/plain/package.json': '{ "main": "index.ts" }',
  'node_modules/plain/index.ts': 'export const second = (list: number[]) => list[0] + list[1];',
  'src/uses-package.ts': "export { second } from 'plain';",
});

function checkProgram(path) {
  const { stdout, stderr } = spawnSync(process.execPath, ['--enable-source-maps', at(path)], { encoding: 'utf8' });
  assert.equal(stdout, `${JSON.stringify(REPORT)}\n`, stderr);
  assert.match(stderr, /IndexError[^]*src\/lib\.ts:8:\d+/);
  assert.doesNotMatch(readFileSync(at(path), 'utf8'), /cupola_core/);
}

const withEsbuild = (entries, options) =>
  esbuild.build({
    entryPoints: entries.map((name) => at(`src/${name}.ts`)),
    plugins: [forEsbuild()],
    platform: 'node',
    bundle: true,
    sourcemap: true,
    logLevel: 'silent',
    ...options,
  });

const withVite = (build) =>
  vite.build({ root: at(), configFile: false, logLevel: 'silent', plugins: [forVite()], build });

test('esbuild bundles, also minified and as CommonJS', async () => {
  await withEsbuild(['main'], { outfile: at('out/esbuild.cjs'), minify: true });
  checkProgram('out/esbuild.cjs');
});

test('esbuild compiles file by file', async () => {
  await withEsbuild(['other'], { outdir: at('out/files'), bundle: false });
  const { gain } = await import(at('out/files/other.js'));
  assert.equal(gain, 2);
  await assert.rejects(withEsbuild(['other'], { bundle: false, format: 'cjs' }), /needs bundle: true/);
});

test('Rollup bundles with no other plugin, and with no warning', async () => {
  const bundle = await rollup({ input: at('src/main.ts'), plugins: [forRollup()], onwarn: assert.fail });
  await bundle.write({ file: at('out/rollup.js'), sourcemap: true });
  checkProgram('out/rollup.js');
  await assert.rejects(bundle.generate({ format: 'iife', globals: () => 'x' }), /browser; use the format 'es'/);
});

test('Vite builds for a server, also minified', async () => {
  await withVite({ ssr: 'src/main.ts', outDir: 'out/vite', sourcemap: true, minify: true });
  checkProgram('out/vite/main.js');
});

test('a build for a browser is refused', async () => {
  await assert.rejects(withEsbuild(['main'], { platform: undefined }), /browser; set platform: 'node'/);
  await assert.rejects(
    withVite({ write: false, rolldownOptions: { input: at('src/main.ts') } }),
    /browser.*build\.ssr/,
  );
});

test("a package's own TypeScript is left alone", async () => {
  const { outputFiles } = await withEsbuild(['uses-package'], { write: false, sourcemap: false });
  assert.match(outputFiles[0].text, /=> list\[0\] \+ list\[1\];/);
});

test('a syntax error has its place', async () => {
  const { errors } = await withEsbuild(['broken'], { write: false }).then(assert.fail, (error) => error);
  assert.deepEqual([errors[0].text, errors[0].location.line, errors[0].location.column], ["')' expected.", 2, 12]);
  await assert.rejects(rollup({ input: at('src/broken.ts'), plugins: [forRollup()] }), {
    loc: { file: at('src/broken.ts'), line: 2, column: 12 },
  });
});

test('a CommonJS file is refused', async () => {
  await assert.rejects(rollup({ input: at('src/old.cts'), plugins: [forRollup()] }), /name it .mts/);
  await assert.rejects(withEsbuild([], { entryPoints: [at('src/old.cts')], write: false }), /name it .mts/);
});

test('an option is refused', () => {
  for (const plugin of [forVite, forRollup, forEsbuild]) assert.throws(() => plugin({ include: 'x' }), /no options/);
});
