/** Puts xsf's headers into a kernel's source, so that NVRTC needs no other header and the cache's key covers them. */
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { binaries } from '../../../system/binaries.js';
import { RuntimeError } from '../../ir/errors.js';

const INCLUDE = /^#include (?:<(.*?)>|"(.*?)").*$/gm;

/** native/loops/special/device.h takes the place of xsf's `config.h` and of the standard headers. */
export function withXsf(source: string): string {
  const xsfDir = binaries().xsf;
  const seen = new Set([join(xsfDir, 'xsf/config.h')]);
  const expand = (text: string, folder: string): string =>
    text.replace(INCLUDE, (_line, bracketed: string | undefined, quoted: string) => {
      if (bracketed !== undefined && !bracketed.startsWith('xsf/')) return '';
      const path = bracketed === undefined ? join(folder, quoted) : join(xsfDir, bracketed);
      if (seen.has(path)) return '';
      seen.add(path);
      if (!existsSync(path)) throw new RuntimeError(`${path} is missing; run \`cupola setup\``);
      return expand(readFileSync(path, 'utf8').replace('#pragma once', ''), dirname(path));
    });
  return expand(source, xsfDir);
}
