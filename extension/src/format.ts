export const formatCount = (count: number): string => count.toLocaleString('en-US');

export function formatBytes(bytes: number): string {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return power === 0 ? `${bytes} B` : `${(bytes / 1024 ** power).toFixed(1)} ${'KMGT'[power - 1]}iB`;
}

export function formatDuration(milliseconds: number): string {
  if (milliseconds < 1000) return `${Math.round(milliseconds)} ms`;
  return milliseconds < 120_000 ? `${(milliseconds / 1000).toFixed(1)} s` : `${Math.round(milliseconds / 60_000)} min`;
}

export const formatTime = (time: number): string => new Date(time).toLocaleTimeString([], { hourCycle: 'h23' });

export const formatDevice = ({ id, kind }: { id: number; kind: string }): string =>
  `${kind === 'cuda' ? 'GPU' : 'Virtual device'} ${id}`;
