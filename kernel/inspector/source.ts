/** The main thread's part: it hands over the shared memory from which snapshots are made. */
import { currentDeviceCell, devices, noGpuReason, onDevicesChanged } from '../cp/core/devices.js';
import type { Sources } from './service.js';

export function shareDevices(post: (sources: Sources) => void): void {
  const share = (): void =>
    post({
      currentDevice: currentDeviceCell,
      noGpuReason: noGpuReason() ?? null,
      devices: devices().map(({ id, properties, pool }) => ({ id, properties, counters: pool.counters })),
    });
  share();
  onDevicesChanged(share);
}
