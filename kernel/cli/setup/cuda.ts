/** Chooses the release of NVIDIA's libraries that the machine can run, and installs it where none is at hand. */
import { libraryFile } from '../../system/platform/libraries.js';
import {
  DRIVER_LIBRARY,
  hasDriverFiles,
  headerFolders,
  libraryCandidates,
  wheelSetOf,
} from '../../cp/backend/cuda/locate.js';
import { MAJORS, type Machine, runnableMajors } from '../../cp/backend/cuda/releases.js';
import { outputOf } from './prerequisites.js';
import { python, vendorWheels } from './python.js';
import { hasRun } from './steps.js';

/** The addon is not built yet, so Python asks the driver. Attributes 75 and 76 are the compute capability. */
const PROBE = `
import ctypes, json, sys
driver = ctypes.CDLL(sys.argv[1])
def ask(function, *args):
    answer = ctypes.c_int()
    function(ctypes.byref(answer), *args)
    return answer.value
def describe(ordinal):
    device, name = ask(driver.cuDeviceGet, ordinal), ctypes.create_string_buffer(256)
    driver.cuDeviceGetName(name, 255, device)
    major, minor = (ask(driver.cuDeviceGetAttribute, number, device) for number in (75, 76))
    return {"name": name.value.decode(), "capability": 10 * major + minor}
count = 0 if driver.cuInit(0) else ask(driver.cuDeviceGetCount)
print(json.dumps({"driverVersion": ask(driver.cuDriverGetVersion), "gpus": [describe(i) for i in range(count)]}))`;

function describeMachine(): Machine | undefined {
  for (const path of hasDriverFiles() ? libraryCandidates(DRIVER_LIBRARY) : []) {
    const output = outputOf(python, ['-c', PROBE, path]);
    if (output) return JSON.parse(output) as Machine;
  }
}

function hasToolkit(major: number): boolean {
  const has = (name: string): boolean => libraryCandidates(libraryFile(name, major)).length > 1;
  return headerFolders(major) !== undefined && has('nvrtc') && has('cublas');
}

/** The release to use, and whether from wheels. With no driver there is one only on request. Throws if none can run. */
export function chooseRelease(isAsked: boolean): { major: number; needsWheels: boolean } | undefined {
  const machine = describeMachine();
  const majors = machine ? runnableMajors(machine) : MAJORS;
  const installed = majors.find((major) => hasRun(wheelSetOf(major)));
  const toolkit = isAsked || installed ? undefined : majors.find(hasToolkit);
  if (toolkit) return { major: toolkit, needsWheels: false };
  return machine || isAsked || installed ? { major: installed ?? majors[0], needsWheels: true } : undefined;
}

export function installWheels(major: number): void {
  vendorWheels(wheelSetOf(major), `installing NVIDIA's libraries for CUDA ${major} (1 to 2 GB)`);
}

/** Returns the release whose headers to build with, if any. */
export function provideCuda(isAsked: boolean): number | undefined {
  const release = chooseRelease(isAsked);
  if (release?.needsWheels) installWheels(release.major);
  return release?.major;
}
