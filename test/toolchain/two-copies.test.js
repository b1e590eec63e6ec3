// A test runner may evaluate the library's modules again, while Node keeps the one addon.
import assert from 'node:assert/strict';
import { register } from 'node:module';
import { test } from 'node:test';
import { np } from 'cupola';

const HOOKS = `export async function resolve(specifier, context, next) {
  const found = await next(specifier, context);
  return found.url.includes('/dist/') ? { ...found, url: found.url + '?again' } : found;
}`;

test('two copies of the library compute side by side', async () => {
  register(`data:text/javascript,${encodeURIComponent(HOOKS)}`);
  const again = await import('cupola');
  assert.notEqual(again.np, np);
  for (const xp of [np, again.np, np]) assert.equal(xp.add(xp.arange(1000), 1).sum().item(), 500_500);
});
