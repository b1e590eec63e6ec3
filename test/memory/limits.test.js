// The system ends a process that outgrows its machine or its control group. Here their files are made up.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { test } from 'node:test';
import { cp, cupyx, np } from 'cupola';
import { host } from '../../dist/cp/core/devices.js';

const MIB = 2 ** 20;
const { readFileSync } = fs;

/** Shows these files, and no others under /proc and /sys. `files` is told how much the process has grown. */
function pretend(t, files) {
  host.pool.collectFully();
  host.pool.trim();
  cp.get_default_memory_pool().free_all_blocks();
  const start = process.memoryUsage.rss();
  // A recording mock would keep each caller's stack, and so its array, alive.
  fs.readFileSync = (path, ...rest) => {
    if (!/^\/(proc|sys)\//.test(path)) return readFileSync(path, ...rest);
    const text = { '/proc/meminfo': 'MemAvailable: 100000000 kB\n', ...files(process.memoryUsage.rss() - start) }[path];
    if (text === undefined) throw new Error('ENOENT');
    return String(text);
  };
  syncBuiltinESMExports();
  t.after(() => ((fs.readFileSync = readFileSync), syncBuiltinESMExports()));
}

/** Each leaves 300 MiB. The groups hold 100 MiB of other memory, and 200 MiB of cached files. */
const SYSTEMS = {
  'the machine': (grown) => ({
    '/proc/meminfo': `MemTotal: 9000000 kB\nMemFree: 1 kB\nMemAvailable: ${Math.floor((300 * MIB - grown) / 1024)} kB\n`,
  }),
  'a version 2 group above the process': (grown) => ({
    '/proc/self/cgroup': '0::/user/kernel\n',
    '/sys/fs/cgroup/user/kernel/memory.max': 'max\n',
    '/sys/fs/cgroup/user/kernel/memory.current': grown,
    '/sys/fs/cgroup/user/memory.max': 400 * MIB,
    '/sys/fs/cgroup/user/memory.current': 300 * MIB + grown,
    '/sys/fs/cgroup/user/memory.stat': `anon 1\ninactive_file ${150 * MIB}\nactive_file ${50 * MIB}\n`,
  }),
  "a version 1 container's group": (grown) => ({
    '/proc/self/cgroup': '5:cpu,cpuacct:/\n4:memory:/docker/abc\n',
    '/sys/fs/cgroup/memory/memory.limit_in_bytes': 400 * MIB,
    '/sys/fs/cgroup/memory/memory.usage_in_bytes': 300 * MIB + grown,
    '/sys/fs/cgroup/memory/memory.stat': `inactive_file 0\ntotal_inactive_file ${200 * MIB}\ntotal_active_file 0\n`,
  }),
};

const refusal = {
  name: 'OutOfMemoryError',
  message: /asked for 167,772,160 bytes.*allowed\. The host and the virtual/,
};

for (const [name, files] of Object.entries(SYSTEMS)) {
  test(`${name} limits the host, pinned memory and virtual devices together`, (t) => {
    pretend(t, files);
    (() => {
      const held = np.empty(160 * MIB, 'uint8');
      for (const make of [np.empty, cp.empty, cupyx.empty_pinned])
        assert.throws(() => make(160 * MIB, 'uint8'), refusal);

      // Once written, the same bytes show in the system's count, and must not count twice.
      held.fill(1);
      assert.throws(() => cp.empty(160 * MIB, 'uint8'), refusal);
      assert.equal(cp.empty(70 * MIB, 'uint8').size, 70 * MIB);
      assert.equal(held.item(0), 1);
    })();
    assert.equal(cp.ones(160 * MIB, 'uint8').item(-1), 1);
  });
}
