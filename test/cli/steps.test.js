// Set-up's steps: their lock, and what a step learns of the attempt before it.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { scratchFolder } from '../support/scratch.js';

const scratch = scratchFolder();

/** Runs one step in a process of its own. `action` sees `run` and `lastAttempt`. */
function start(name, action) {
  const script = `
    import { run, stepsIn } from './scripts/steps.js';
    const folder = ${JSON.stringify(scratch(name))};
    stepsIn(folder).step({ name: 'only', title: 'working', product: folder }, (lastAttempt) => { ${action} });`;
  const child = spawn(process.execPath, ['--input-type=module', '-e', script]);
  let log = '';
  child.stderr.on('data', (text) => (log += text));
  const ended = once(child, 'close').then(() => log);
  async function prints(text) {
    while (!log.includes(text)) {
      const hasEnded = await Promise.race([once(child.stderr, 'data').then(() => false), ended.then(() => true)]);
      assert.ok(!hasEnded || log.includes(text), log);
    }
  }
  return { child, ended, prints };
}

/** An action whose command runs until a file appears or the tests end, and then makes another file. */
function gate(name) {
  const script = 'echo started; until [ -e "$0" ] || [ ! -d "${0%/*}" ]; do sleep 0.05; done; touch "$0.passed"';
  const command = ['sh', '-c', script, scratch(name)];
  return {
    command,
    action: `run('sh', ${JSON.stringify(command.slice(1))})`,
    open: () => writeFileSync(scratch(name), ''),
    passed: scratch(`${name}.passed`),
  };
}

test('of two at once, the second waits, and then finds the work done', async () => {
  const { open, action } = gate('first gate');
  const first = start('shared', action);
  await first.prints('started');
  const second = start('shared', '');
  await second.prints('waiting for another set-up');
  open();
  assert.match(await first.ended, /done in/);
  assert.doesNotMatch(await second.ended, /working/);
});

test('a command that outlives a killed set-up keeps the lock until it ends', async () => {
  const { open, passed, action } = gate('second gate');
  const first = start('orphaned', action);
  await first.prints('started');
  first.child.kill('SIGKILL');
  await once(first.child, 'exit');
  const second = start('orphaned', `run('test', ['-e', ${JSON.stringify(passed)}]); console.error(lastAttempt)`);
  await second.prints('waiting for another set-up');
  open();
  assert.match(await second.ended, /killed\n.*done in/);
});

test('a server that a step leaves behind does not keep the lock', async () => {
  const { open, passed, command } = gate('third gate');
  const inBackground = ['-c', '"$@" >/dev/null 2>&1 &', 'sh', ...command];
  await start('served', `run('sh', ${JSON.stringify(inBackground)}); run('false', [])`).ended;
  const next = start('served', '');
  await next.prints('cupola: ');
  open();
  assert.doesNotMatch(await next.ended, /waiting/);
  while (!existsSync(passed)) await sleep(20);
});

test('a step that failed runs again, and one that finished does not', async () => {
  assert.match(await start('failing', "run('false', [])").ended, /false failed/);
  assert.match(await start('failing', 'console.error(lastAttempt)').ended, /failed\n.*done in/);
  assert.equal(await start('failing', '').ended, '');
});
