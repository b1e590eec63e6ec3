/** `cp.cuda.runtime`: queries about devices. */
import { inspect } from 'node:util';
import type { DeviceProperties } from '../backend/backend.js';
import { driverVersion } from '../backend/cuda/discover.js';
import { Device } from '../core/device.js';
import { currentDevice, currentDeviceId, devices } from '../core/devices.js';

export { CUDARuntimeError } from '../ir/errors.js';

/**
 * The number of devices, virtual ones included.
 * @example cp.cuda.runtime.getDeviceCount()
 */
export const getDeviceCount = (): number => devices().length;

/**
 * The current device's number.
 * @example cp.cuda.runtime.getDevice()
 */
export const getDevice = (): number => currentDeviceId.value;

/**
 * Makes a device current, for good.
 * @example cp.cuda.runtime.setDevice(0)
 */
export function setDevice(device: number): void {
  Device.of(Device.resolve(device)).use();
}

/**
 * A device's name, memory, compute capability and limits. `kind` is `'cuda'` for a GPU and `'cpu'` for a virtual device.
 * @example cp.cuda.runtime.getDeviceProperties(0).name
 */
export function getDeviceProperties(device: number): DeviceProperties {
  const { kind, name, ...others } = structuredClone(Device.resolve(device).properties);
  const properties = { kind, name, ...others };
  return Object.defineProperty(properties, 'toString', { value: () => inspect({ ...properties }) });
}

/**
 * Waits for the current device's work.
 * @example cp.cuda.runtime.deviceSynchronize()
 */
export const deviceSynchronize = (): void => currentDevice().synchronize();

/**
 * The current device's free and total bytes.
 * @example const [free, total] = cp.cuda.runtime.memGetInfo();
 */
export const memGetInfo = (): [free: number, total: number] => currentDevice().memoryInfo();

/**
 * The newest CUDA version that the driver supports, such as 13000, or 0 with no GPU.
 * @example cp.cuda.runtime.driverGetVersion()
 */
export const driverGetVersion = (): number => (devices()[0].kind === 'cuda' ? driverVersion() : 0);
