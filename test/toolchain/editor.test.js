// The language-service plugin, in a real tsserver and under typescript-eslint.
import assert from 'node:assert/strict';
import { fork } from 'node:child_process';
import { after, test } from 'node:test';
import { inCheckout, projectWith } from '../support/project.js';

const LIBRARY = `import { type NDArray } from 'cupola';
export class Body { mass = 1; }
export const scaled = (a: NDArray) => a * 2;
export function total(xs: NDArray[]) { let sum = 0; for (const x of xs) sum += x.sum(); return sum; }
`;
const MAIN = `import { cp } from 'cupola';
import { scaled, total } from './library.js';
const a = cp.ones([2, 2]), row = 0;
const both = scaled(a) + a[row, 1];
a[a < 0] = 0;
a += 1;
total([a]).item();
(a + both).reshape([4]).shape.includes(4);
a.reshape([4]);
export const wrong: string = -a;
`;

const { at } = projectWith({
  'tsconfig.json': {
    compilerOptions: { module: 'nodenext', lib: ['es2023'], plugins: [{ name: 'cupola/typescript-plugin' }] },
  },
  'library.ts': LIBRARY,
  'main.ts': MAIN,
});
const file = at('main.ts');

/** CUPOLA_TEST_TSSERVER names the tsserver.js of another version of TypeScript. */
const server = fork(
  process.env.CUPOLA_TEST_TSSERVER ?? inCheckout('node_modules/typescript/lib/tsserver.js'),
  ['--useNodeIpc', '--disableAutomaticTypingAcquisition', '--suppressDiagnosticEvents', '--pluginProbeLocations', at()],
  { execArgv: [] },
);
after(() => server.kill());
let count = 0;

function ask(command, args) {
  const seq = ++count;
  server.send({ seq, type: 'request', command, arguments: { file, ...args } });
  return new Promise((resolve, reject) => {
    server.on('message', function listen({ request_seq, success, body, message }) {
      if (request_seq !== seq) return;
      server.off('message', listen);
      if (success) resolve(body);
      else reject(new Error(message));
    });
  });
}

/** The place of the `|` in a piece of the main file. */
function placeOf(piece) {
  const lines = MAIN.slice(0, MAIN.indexOf(piece.replace('|', '')) + piece.indexOf('|')).split('\n');
  return { line: lines.length, offset: lines.at(-1).length + 1 };
}

const errors = async () => (await ask('semanticDiagnosticsSync')).map(({ start, code }) => [start.line, code]);

test('hovers show true types, also before any file is checked', async () => {
  await ask('updateOpen', { openFiles: [{ file, fileContent: MAIN }] });
  assert.equal((await ask('quickinfo', placeOf('const |both'))).displayString, 'const both: NDArray');
  assert.match((await ask('quickinfo', placeOf('|total([a])'))).displayString, /total\(xs: NDArray\[\]\): any/);
});

test('only the real error is shown', async () => assert.deepEqual(await errors(), [[10, 2322]]));

test('completion knows what an operator gives, and still suggests imports', async () => {
  await ask('configure', { file: undefined, preferences: { includeCompletionsForModuleExports: true } });
  const names = async (piece) => (await ask('completionInfo', placeOf(piece))).entries.map(({ name }) => name);
  const members = await names('(a + both).|reshape');
  assert.ok(members.includes('reshape'));
  const [details] = await ask('completionEntryDetails', { ...placeOf('(a + both).|reshape'), entryNames: ['ndim'] });
  assert.equal(details.displayParts.at(-1).text, 'number');
  assert.ok((await names('const both = |scaled')).includes('Body'));
});

test('definitions, references and renames are at the right places', async () => {
  const [definition] = await ask('definition', placeOf('(a + both).|reshape'));
  assert.deepEqual(definition, (await ask('definition', placeOf('\na.|reshape')))[0]);
  const { refs } = await ask('references', placeOf('\na.|reshape'));
  assert.deepEqual(
    refs.filter((found) => found.file === file).map(({ start }) => start),
    [placeOf('(a + both).|reshape'), placeOf('\na.|reshape')],
  );
  const builtIn = await ask('references', placeOf('shape.|includes'));
  assert.match(builtIn.refs.find((found) => /lib\.es2016/.test(found.file)).lineText, /^\s*includes\(/);
  const { locs } = await ask('rename', placeOf(', |row = 0'));
  assert.deepEqual(
    locs.flatMap((found) => found.locs.map(({ start }) => start)),
    [placeOf(', |row = 0'), placeOf('a[|row')],
  );
});

test('unsaved texts count, in the file and in what it imports', async () => {
  const fileContent = LIBRARY.replace('a * 2', 'String(a)');
  await ask('updateOpen', { openFiles: [{ file: at('library.ts'), fileContent }] });
  assert.equal((await ask('quickinfo', placeOf('const |both'))).displayString, 'const both: string');
  const textChanges = [{ start: { line: 8, offset: 1 }, end: { line: 11, offset: 1 }, newText: '(a * 2).reshap();\n' }];
  await ask('updateOpen', { changedFiles: [{ fileName: file, textChanges }] });
  assert.deepEqual(await errors(), [[8, 2551]]);
  const range = { startLine: 8, startOffset: 9, endLine: 8, endOffset: 15 };
  const [fix] = await ask('getCodeFixes', { ...range, errorCodes: [2551] });
  assert.equal(fix.changes[0].textChanges[0].newText, 'reshape');
});
