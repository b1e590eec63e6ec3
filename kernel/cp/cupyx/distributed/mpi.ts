/** Finds the MPI library that belongs to the job's launcher, and starts it. */
import { existsSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { isMainThread } from 'node:worker_threads';
import { native } from '../../backend/native.js';
import { pythonDir } from '../../../system/paths.js';
import { libraryFile } from '../../../system/platform/libraries.js';
import { RuntimeError, messageOf } from '../../ir/errors.js';
import { connectLauncher, findLauncher, greetLauncher } from './launcher.js';

// A transfer starts at once, and returns the ticket by which a poll reports its end.
declare module '../../backend/native.js' {
  interface CoreAddon {
    mpiOpen(path: string): void;
    mpiStart(): Place;
    mpiSend(from: number, bytes: number, peer: number, tag: number): number;
    /** A peer of -1 is any. */
    mpiReceive(to: number, bytes: number, peer: number, tag: number): number;
    mpiBroadcast(data: number, bytes: number, root: number): number;
    mpiAllGather(from: number, to: number, bytes: number): number;
    mpiPoll(milliseconds: number, rests: boolean): number[];
    mpiFinalize(): void;
  }
}

export type Place = [rank: number, size: number, localRank: number];

const MPICH = [libraryFile('mpi', 12), libraryFile('mpich', 12)];
const OPEN_MPI = [libraryFile('mpi', 40)];

/** A bare name is left to the system's loader. */
function candidates(): string[] {
  const { CUPOLA_MPI_LIBRARY, OMPI_COMM_WORLD_SIZE, PMI_SIZE, PATH = '' } = process.env;
  if (CUPOLA_MPI_LIBRARY) return [CUPOLA_MPI_LIBRARY];
  const names = OMPI_COMM_WORLD_SIZE ? OPEN_MPI : PMI_SIZE ? MPICH : [...MPICH, ...OPEN_MPI];
  const beside = (folders: string[]): string[] =>
    folders
      .flatMap((bin) => ['../lib', '../lib64'].flatMap((lib) => names.map((name) => join(bin, lib, name))))
      .filter((path) => existsSync(path));
  const folders = PATH.split(delimiter).filter((folder) => existsSync(join(folder, 'mpiexec')));
  const launcher = findLauncher();
  if (launcher) folders.unshift(dirname(launcher.program));
  return [...new Set([...beside(folders), ...names, ...beside([join(pythonDir, 'bin')])])];
}

function open(): string {
  const failures: string[] = [];
  for (const path of candidates()) {
    try {
      native.mpiOpen(path);
      return path;
    } catch (error) {
      failures.push(messageOf(error));
    }
  }
  throw new RuntimeError(
    `no MPI library could be loaded (${failures.join('; ')}); install MPICH or Open MPI, as \`pip install mpich\` does, ` +
      `or set CUPOLA_MPI_LIBRARY to the path of its libmpi`,
  );
}

let started: { place: Place; library: string } | undefined;

if (process.env.PMI_FD && isMainThread) {
  process.on('exit', (code) => {
    if (code !== 0 && !started) greetLauncher();
  });
}

export function startMpi(): Place {
  if (!isMainThread) throw new RuntimeError('MPI runs on the main thread only; call this outside the worker');
  if (!started) connectLauncher();
  // UCX tests its memory hooks by growing and shrinking the C heap. V8 may have put its code right above that, and
  // then only the shrinking succeeds, which unmaps live memory.
  process.env.UCX_MEM_EVENTS ??= 'no';
  started ??= { library: open(), place: native.mpiStart() };
  const { library, place } = started;
  const launched = Number(process.env.OMPI_COMM_WORLD_SIZE ?? process.env.PMI_SIZE ?? place[1]);
  if (launched === place[1]) return place;
  throw new RuntimeError(
    `the launcher started ${launched} ranks and ${library} sees ${place[1]}, so they are of different MPIs; ` +
      `set CUPOLA_MPI_LIBRARY to the library that belongs to your mpiexec`,
  );
}
