/** The thread that reads NVML, once for each message. None of this creates a CUDA context. */
import { parentPort, workerData } from 'node:worker_threads';
import { libraryCandidates } from '../cp/backend/cuda/locate.js';
import { loadAddon } from '../system/binaries.js';
import { libraryFile } from '../system/platform/libraries.js';
import { messageOf } from '../cp/ir/errors.js';
import type { Sensors } from './messages.js';
import type { SensorReport } from './sensors.js';

interface NvmlAddon {
  /** Returns the driver's release. */
  open(path: string): string;
  read(pciAddress: string): Sensors;
}

const nvml = loadAddon('nvml') as NvmlAddon;

function open(): string {
  const failures: string[] = [];
  for (const path of libraryCandidates(libraryFile('nvidia-ml', 1))) {
    try {
      return nvml.open(path);
    } catch (error) {
      failures.push(messageOf(error));
    }
  }
  throw new Error(`NVML could not be opened (${failures[0]}); see whether nvidia-smi works`);
}

function read(pciAddress: string): Sensors {
  try {
    return nvml.read(pciAddress);
  } catch (error) {
    return { failure: messageOf(error) };
  }
}

const driver = open();
parentPort!.on('message', () => {
  parentPort!.postMessage({ driver, gpus: (workerData as string[]).map(read) } satisfies SensorReport);
});
