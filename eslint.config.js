import js from '@eslint/js';
import globals from 'globals';
import tseslint from 'typescript-eslint';

/** Imports point one way. Each folder may import only from those in later rows of its list. */
const KERNEL_LAYERS = [
  ['cli'],
  ['jupyter', 'cells'],
  ['python'],
  ['display', 'inspector'],
  ['portable'],
  ['cp'],
  ['system'],
];
const CP_LAYERS = [['cuda', 'cupyx'], ['routines'], ['core'], ['kinds'], ['backend'], ['ir']];
const CORE_ROOMS = [['streams'], ['ufunc'], ['indexing'], ['calls'], ['array'], ['devices'], ['schedule']];
const BACKEND_ROOMS = [['cpu', 'cuda'], ['js'], ['memory']];

function forbidden(layers, folder) {
  const row = layers.findIndex((names) => names.includes(folder));
  return layers
    .slice(0, row + 1)
    .flat()
    .filter((name) => name !== folder);
}

function restrict(files, folders) {
  const regex = `^(\\.\\./)+(${folders.join('|')})/`;
  const patterns = [{ regex, message: 'This import points the wrong way; see docs/architecture.md.' }];
  return { files: [files], rules: { 'no-restricted-imports': ['error', { patterns }] } };
}

const aboveCp = forbidden(KERNEL_LAYERS, 'cp');
const aboveBackend = [...aboveCp, 'cupyx', 'routines', 'core', 'kinds'];

export default tseslint.config(
  { ignores: ['build/', 'dist/', 'extension/lib/', 'extension/labextension/'] },
  js.configs.recommended,
  tseslint.configs.recommended,
  {
    languageOptions: { globals: globals.node },
    rules: { '@typescript-eslint/no-unused-vars': ['error', { argsIgnorePattern: '^_', varsIgnorePattern: '^_' }] },
  },
  {
    files: ['**/*.ts'],
    rules: { '@typescript-eslint/no-empty-object-type': ['error', { allowInterfaces: 'with-single-extends' }] },
  },
  { files: ['typescript-plugin/*.js'], rules: { '@typescript-eslint/no-require-imports': 'off' } },
  { files: ['test/browser/**'], languageOptions: { globals: globals.browser } },
  ['cells', 'python', 'display', 'inspector', 'portable', 'cp', 'system'].map((folder) =>
    restrict(`kernel/${folder}/**`, forbidden(KERNEL_LAYERS, folder)),
  ),
  restrict(
    'kernel/jupyter/**',
    KERNEL_LAYERS.flat().filter((name) => name !== 'jupyter' && name !== 'system'),
  ),
  // cuda and cupyx are two faces of one layer, and backend/cuda shares a name with the first.
  restrict('kernel/cp/routines/**', [...aboveCp, ...forbidden(CP_LAYERS, 'routines')]),
  restrict('kernel/cp/core/**', [...aboveCp, ...forbidden(CP_LAYERS, 'core')]),
  CORE_ROOMS.flat().map((room) =>
    restrict(`kernel/cp/core/${room}/**`, [
      ...aboveCp,
      ...forbidden(CP_LAYERS, 'core'),
      ...forbidden(CORE_ROOMS, room),
    ]),
  ),
  restrict('kernel/cp/kinds/**', [...aboveCp, ...forbidden(CP_LAYERS, 'kinds')]),
  restrict('kernel/cp/backend/**', aboveBackend),
  BACKEND_ROOMS.flat().map((room) =>
    restrict(`kernel/cp/backend/${room}/**`, [...aboveBackend, ...forbidden(BACKEND_ROOMS, room)]),
  ),
  restrict('kernel/cp/ir/**', [...aboveCp, ...forbidden(CP_LAYERS, 'ir')]),
);
