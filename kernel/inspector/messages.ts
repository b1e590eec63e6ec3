/** What the kernel tells the sidebar. The extension compiles this file too, so it imports nothing. */

/** The front end opens a comm to this target, and gets a snapshot at once and on each change until it closes it. */
export const INSPECTOR_TARGET = 'cupola.inspector';

export interface PoolFigures {
  used: number;
  reserved: number;
  peak: number;
  /** Zero is none. */
  limit: number;
}

export interface DeviceSnapshot {
  id: number;
  kind: 'cuda' | 'cpu';
  name: string;
  totalBytes: number;
  properties: Record<string, string | number | number[] | null>;
  pool: PoolFigures;
}

export interface Snapshot {
  /** The machine that the kernel runs on. */
  hostname: string;
  currentDevice: number;
  /** Why there is no GPU, if there is none. */
  noGpuReason: string | null;
  devices: DeviceSnapshot[];
}
