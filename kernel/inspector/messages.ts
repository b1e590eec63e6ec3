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

/** An array, or the many arrays that one variable holds on one device. */
export interface HeldArray {
  /** The variable, with the way from it to the array: `model.weights`. */
  name: string;
  count: number;
  /** Null where the arrays differ. */
  shape: number[] | null;
  dtype: string | null;
  /** The device's number, or -1 for the host. */
  device: number;
  /** The buffers that it keeps alive, less those that another row counts. */
  bytes: number;
  /** That other row. */
  sharesWith: string | null;
}
