/** What the system says of its memory. */
import { readFileSync } from 'node:fs';
import { freemem, totalmem } from 'node:os';
import { dirname, join } from 'node:path';

/** For each version of control groups: its line in /proc/self/cgroup, its files, and the keys of its file cache. */
const HIERARCHIES = [
  {
    line: /^0::(.*)$/m,
    root: '/sys/fs/cgroup',
    files: ['memory.max', 'memory.current'],
    cache: ['active_file', 'inactive_file', 'slab_reclaimable'],
  },
  {
    line: /^\d+:(?:[^:]*,)?memory(?:,[^:]*)?:(.*)$/m,
    root: '/sys/fs/cgroup/memory',
    files: ['memory.limit_in_bytes', 'memory.usage_in_bytes'],
    cache: ['total_active_file', 'total_inactive_file'],
  },
];

/** A file that this system lacks sets no limit. */
function read(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}

const field = (text: string, key: string): number => Number(new RegExp(`^${key}:?\\s+(\\d+)`, 'm').exec(text)?.[1]);

function roomInMachine(): number {
  const text = read('/proc/meminfo');
  const room = 1024 * (field(text, 'MemAvailable') + (field(text, 'SwapFree') || 0));
  return Number.isNaN(room) ? freemem() : room;
}

/** Every group from the process's own up to the root applies. The system drops cached files before it ends anyone. */
function roomInGroups(): number {
  const memberships = read('/proc/self/cgroup');
  let room = Infinity;
  for (const { line, root, files, cache } of HIERARCHIES) {
    for (let group = line.exec(memberships)?.[1]; group; group = group.length > 1 ? dirname(group) : undefined) {
      const folder = join(root, group);
      const [limit, usage] = files.map((file) => parseInt(read(join(folder, file))));
      if (!(limit < totalmem() && usage >= 0)) continue;
      const statistics = read(join(folder, 'memory.stat'));
      room = Math.min(room, limit - usage + cache.reduce((total, key) => total + (field(statistics, key) || 0), 0));
    }
  }
  return room;
}

/** The bytes that this process can still take, within the machine's memory and its container's. */
export const availableMemory = (): number => Math.min(roomInMachine(), roomInGroups());
