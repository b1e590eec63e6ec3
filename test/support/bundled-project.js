// A project with Cupola installed as a link, whose program depends on all that a bundler could disturb.
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { scratchFolder } from './scratch.js';

const repository = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

const FILES = {
  'package.json': '{ "type": "module" }',
  // Both files have a `scale`, and so does a parameter: a bundler renames two of the three.
  'src/other.ts': `
    import { np, type NDArray } from 'cupola';
    const scale = np.array(100.0);
    export const gain = 2.0;
    export const boost = (x: NDArray) => x * scale;
    export const scaler = (scale: number) => (x: NDArray) => x * scale;`,
  'src/view.tsx': `
    import type { NDArray } from 'cupola';
    const tag = (Part: (props: object) => string, props: object, ...children: unknown[]) => Part({ ...props, children });
    const parts = { Cell: ({ name, children }) => name + children.join('') };
    export function cell(m: NDArray) {
      for (let i = 0, n = 0; ; i++) {
        n += Number(m[0, 1]);
        if (i === 3999) return <parts.Cell {...{ name: 'm' }}>={n + Number(m[1, 0])}</parts.Cell>;
      }
    }`,
  // As in Vite's templates.
  'tsconfig.json': '{ "files": [], "references": [{ "path": "./tsconfig.app.json" }] }',
  'tsconfig.app.json': '{ "compilerOptions": { "jsx": "react", "jsxFactory": "tag" } }',
  'src/old.cts': 'export = 1;',
  'src/lib.ts': `import { jit, np, type NDArray } from 'cupola';
import { boost, gain, scaler } from './other.js';
const scale = np.array(3.0);
let offset = 0;
export const corner = (m: NDArray) => m[0, 1];
const triple = (x: NDArray) => x * scale;
export function fail(m: NDArray) {
  return m[5, 5];
}
function hotSum(f: (x: NDArray) => NDArray) {
  const a = np.ones(4);
  let total = np.array(0.0);
  for (let i = 0; i < 4000; i++) total = total + f(a[i % 4]);
  return Number(total);
}
function replayed() {
  const f = jit((x: NDArray) => boost(triple(x)) + offset);
  return [1, 2, 3].map((n) => ((offset = n), Number(f(np.array(1.0)))));
}
import { cell } from './view.js';
export const report = () => ({
  cell: cell(np.arange(4).reshape(2, 2)),
  corner: Number(corner(np.arange(4).reshape(2, 2) * 10)),
  dtype: String((np.arange(2) * gain).dtype),
  sums: [triple, boost, scaler(7)].map(hotSum),
  replayed: replayed(),
});
`,
  'src/main.ts': `
    import { np } from 'cupola';
    import { fail, report } from './lib';
    console.log(JSON.stringify(report()));
    fail(np.eye(2));`,
  'src/broken.ts': 'export const a = 1;\nconst b = (2;',
};

/** What `report` gives. Its file throws in `fail`, at line 8. */
export const REPORT = {
  cell: 'm=4002',
  corner: 10,
  dtype: 'float64',
  sums: [12_000, 400_000, 28_000],
  replayed: [301, 302, 303],
};

/** Returns a function that names the project's files. `packages` are linked from this repository's own. */
export function bundledProject(files = {}, packages = []) {
  const at = scratchFolder();
  const place = (path) => (mkdirSync(dirname(at(path)), { recursive: true }), at(path));
  for (const [path, text] of Object.entries({ ...FILES, ...files })) writeFileSync(place(path), text);
  symlinkSync(repository(''), place('node_modules/cupola'));
  for (const name of packages) symlinkSync(repository(`node_modules/${name}`), place(`node_modules/${name}`));
  return at;
}
