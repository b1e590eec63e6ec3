// What is particular to Linux stays in the platform layer, so that a port has a known list. See docs/architecture.md.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { filesIn } from '../../scripts/dev/files.js';
import { root } from '../../scripts/steps.js';

const PATHS = /["'`]\/(proc|sys|usr|etc|opt|s?bin\/(?!sh\b)|dev\/(?!null\b))|\.so\b/;

const LAYERS = [
  {
    sources: filesIn('kernel', /\.ts$/),
    layer: 'kernel/system/platform/',
    patterns: [PATHS, /\bLD_[A-Z_]+|\bXDG_/, /(many|musl)linux/, /process\.platform/, /\b(apt|dnf) install/],
  },
  {
    sources: filesIn('native', /\.(cc|h)$/),
    layer: 'native/platform/',
    patterns: [
      new RegExp(`${PATHS.source}|<(elf|link|malloc|sched|linux/\\w+|sys/(epoll|eventfd|prctl|syscall|sysinfo))\\.h>`),
      /\b(memfd_create|mremap|madvise|mincore|malloc_(trim|usable_size)|mallopt|pipe2|dup3|accept4|fallocate)\(/,
      /\b(prctl|syscall|futex|epoll_\w+|eventfd|ppoll|getauxval|\w+affinity\w*|pthread_\w+_np)\(/,
      /\b(MAP_(POPULATE|NORESERVE|HUGETLB)|F_[GS]ETPIPE_SZ|F_ADD_SEALS|SOCK_CLOEXEC|MSG_NOSIGNAL|SI_KERNEL|O_TMPFILE)\b/,
      /__linux__|__GLIBC__/,
    ],
  },
];

const codeLines = (file) =>
  readFileSync(join(root, file), 'utf8')
    .split('\n')
    .map((line, i) => ({ line, place: `${file}:${i + 1}` }))
    .filter(({ line }) => !/^\s*(\/\/|\/\*|\* )/.test(line));

for (const { sources, layer, patterns } of LAYERS) {
  test(`only ${layer} knows Linux`, () => {
    const lines = sources.flatMap(codeLines);
    for (const pattern of patterns) {
      const found = lines.filter(({ line }) => pattern.test(line));
      const outside = found.filter(({ place }) => !place.startsWith(layer));
      assert.deepEqual(outside, [], `move this to ${layer}`);
      assert.ok(found.length > 0, `${pattern} does not even find the layer's own uses`);
    }
  });
}
