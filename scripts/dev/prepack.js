// npm runs this before it packs a checkout, but not for an install from git. It copies the build into prebuilt/.
import { execFileSync } from 'node:child_process';
import { cpSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { devNull } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { bootstrap } from '../bootstrap.js';

bootstrap();
const load = (/** @type {string} */ path) => import(new URL(`../../dist/${path}`, import.meta.url).href);
const { buildForPackage } = await load('cli/setup/index.js');
const { describePrebuiltNeeds, prebuiltDir, prebuiltNeedsPath, sourceBuild } = await load('system/binaries.js');
const { compilerCommand } = await load('system/paths.js');

/** Wider instructions are chosen at run time. A compiler that assumes them would put them everywhere. */
function requireBaselineCompiler() {
  const macros = execFileSync(compilerCommand(), ['-dM', '-E', '-x', 'c++', devNull], { encoding: 'utf8' });
  const assumed = /\b__(AVX__|ARM_FEATURE_ATOMICS)\b/.exec(macros);
  if (!assumed) return;
  throw new Error(
    `'${compilerCommand()}' defines ${assumed[0]}, so its code would not run on every processor; name another compiler in CXX`,
  );
}

/**
 * The newest symbol version that the files ask of glibc and of libstdc++.
 * @param {string[]} files
 */
function measureNeeds(files) {
  const text = execFileSync('readelf', ['--version-info', '--wide', ...files], {
    encoding: 'utf8',
    maxBuffer: 2 ** 26,
  });
  const newest = (/** @type {string} */ family) =>
    Array.from(text.matchAll(new RegExp(`Name: ${family}_([\\d.]+)`, 'g')), ([, version]) => version)
      .sort(new Intl.Collator('en', { numeric: true }).compare)
      .at(-1);
  return { glibc: newest('GLIBC'), 'libstdc++': newest('GLIBCXX') };
}

/**
 * @param {string} folder
 * @param {RegExp} pattern
 */
const childrenOf = (folder, pattern) =>
  readdirSync(folder).flatMap((name) => (pattern.test(name) ? join(folder, name) : []));

buildForPackage();
requireBaselineCompiler();
const machineCode = [
  ...['core', 'cuda', 'nvml'].map((name) => sourceBuild.addon(name)),
  sourceBuild.runner,
  ...childrenOf(dirname(sourceBuild.openBlas), /^lib/),
];
// The inspector reads OpenBLAS's version from the name of the folder above its licences.
const licences = join(childrenOf(sourceBuild.openBlasWheel, /\.dist-info$/)[0], 'licenses');

rmSync(dirname(prebuiltDir), { recursive: true, force: true });
for (const path of [...machineCode, licences, sourceBuild.xsf])
  cpSync(path, join(prebuiltDir, relative(sourceBuild.folder, path)), { recursive: true, dereference: true });
writeFileSync(prebuiltNeedsPath, `${JSON.stringify(measureNeeds(machineCode))}\n`);
console.error(`cupola: the packed binaries need ${describePrebuiltNeeds()} or later`);
