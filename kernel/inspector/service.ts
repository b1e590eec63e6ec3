/** The I/O thread's part: it reads the shared counters, so the sidebar stays live while a cell runs. */
import { hostname } from 'node:os';
import type { DeviceProperties } from '../cp/backend/backend.js';
import { COUNTER } from '../cp/backend/counters.js';
import { INSPECTOR_TARGET, type Snapshot } from './messages.js';

export interface Sources {
  currentDevice: Int32Array;
  noGpuReason: string | null;
  devices: { id: number; properties: DeviceProperties; counters: Float64Array }[];
}

const POLL_MILLISECONDS = 100;

function snapshotOf({ currentDevice, noGpuReason, devices }: Sources): Snapshot {
  return {
    hostname: hostname(),
    currentDevice: currentDevice[0],
    noGpuReason,
    devices: devices.map(({ id, properties, counters }) => ({
      id,
      kind: properties.kind,
      name: properties.name,
      totalBytes: properties.totalGlobalMem,
      properties,
      pool: {
        used: counters[COUNTER.used],
        reserved: counters[COUNTER.reserved],
        peak: counters[COUNTER.peak],
        limit: counters[COUNTER.limit],
      },
    })),
  };
}

export class InspectorService {
  readonly target = INSPECTOR_TARGET;
  private sources: Sources | undefined;

  update(sources: unknown): void {
    this.sources = sources as Sources;
  }

  /** Only changes are sent, because any message keeps an idle kernel from being culled. */
  open(send: (data: Record<string, unknown>) => void): () => void {
    let sent = '';
    const push = (): void => {
      if (!this.sources) return;
      const snapshot = snapshotOf(this.sources);
      const text = JSON.stringify(snapshot);
      if (text !== sent) send({ ...snapshot });
      sent = text;
    };
    push();
    const timer = setInterval(push, POLL_MILLISECONDS);
    return () => clearInterval(timer);
  }
}
