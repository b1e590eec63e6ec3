/** Keeps the GPUs' sensor readings. NVML can take seconds to answer, so a thread of its own asks it. */
import { Worker } from 'node:worker_threads';
import type { DeviceProperties } from '../cp/backend/backend.js';
import type { Sensors } from './messages.js';

export interface SensorReport {
  driver?: string;
  gpus: Sensors[];
}

const READ_MILLISECONDS = 1000;
/** An idle board's figures flicker by about this much, which is not worth a message. */
const NOISE = { utilisation: 0, celsius: 1, watts: 3, wattsLimit: 0 };

function differs(a: Sensors, b: Sensors): boolean {
  const keys = Object.keys(NOISE) as (keyof typeof NOISE)[];
  return (
    a.failure !== b.failure || keys.some((key) => a[key] !== b[key] && !(Math.abs(a[key]! - b[key]!) <= NOISE[key]))
  );
}

/** NVML numbers the boards in its own way, and ignores CUDA_VISIBLE_DEVICES. */
function pciAddress({ pciDomainID, pciBusID, pciDeviceID }: DeviceProperties): string {
  return `${[pciDomainID, pciBusID, pciDeviceID].map((part) => Number(part).toString(16).padStart(2, '0')).join(':')}.0`;
}

export class SensorReader {
  readonly latest: SensorReport = { gpus: [] };
  private worker: Worker | undefined;
  private nextReadAt = 0;

  /** Asks for new readings if they are due. */
  refresh(gpus: DeviceProperties[]): void {
    if (gpus.length === 0 || performance.now() < this.nextReadAt) return;
    this.nextReadAt = Infinity;
    (this.worker ??= this.start(gpus)).postMessage(null);
  }

  private start(gpus: DeviceProperties[]): Worker {
    return new Worker(new URL('./nvml-thread.js', import.meta.url), { workerData: gpus.map(pciAddress) })
      .on('message', (report: SensorReport) => {
        this.latest.driver = report.driver;
        const shown = this.latest.gpus;
        this.latest.gpus = report.gpus.map((now, i) => (shown[i] && !differs(shown[i], now) ? shown[i] : now));
        this.nextReadAt = performance.now() + READ_MILLISECONDS;
      })
      .on('error', ({ message }: Error) => (this.latest.gpus = gpus.map(() => ({ failure: message }))));
  }
}
