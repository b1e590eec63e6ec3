// For building the addons a second way, from what set-up has worked out for the first.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from '../steps.js';

const SHARED = /^(CUPOLA_.*_(DIR|INCLUDE)|CMAKE_(JS_INC|CXX_FLAGS|CXX_COMPILER|MAKE_PROGRAM))$/;

/**
 * The CMake of the ordinary build, and the options that configure another like it.
 * @param {Record<string, string>} changes
 */
export function nativeSettings(changes) {
  const lines = readFileSync(join(root, 'build/native/CMakeCache.txt'), 'utf8').matchAll(/^(\w+):\w+=(.*)$/gm);
  const ordinary = Object.fromEntries([...lines].map(([, name, value]) => [name, value]));
  const shared = Object.fromEntries(Object.entries(ordinary).filter(([name]) => SHARED.test(name)));
  const definitions = Object.entries({ ...shared, ...changes }).map(([name, value]) => `-D${name}=${value}`);
  return {
    cmake: ordinary.CMAKE_COMMAND,
    options: ['-G', ordinary.CMAKE_GENERATOR, '--log-level=WARNING', ...definitions],
  };
}
