import { createRequire } from 'node:module';

const manifest = createRequire(import.meta.url)('../../package.json') as {
  version: string;
  dependencies: { typescript: string };
};

export const { version } = manifest;
export const typescriptVersion = manifest.dependencies.typescript;
