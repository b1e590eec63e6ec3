// npm run bench [-- --size N --rounds N --group NAME --json FILE]
import { prepareForTests } from '../bootstrap.js';
import { runBesidePeers } from './peers.js';

await prepareForTests();
const { installRequirements } = await import(new URL('../../dist/cli/setup/python.js', import.meta.url).href);
installRequirements('bench', 'installing Numba', 'numba');
// These hold OpenBLAS to an older kernel, on both sides.
const unset = { OPENBLAS_CORETYPE: undefined, OPENBLAS_L2_SIZE: undefined };
runBesidePeers(['bench/main.ts', '--json', 'build/bench.json'], unset);
