// Rank 1 goes wrong in the way named first, while rank 0 waits for it.
const how = process.argv[2];
console.log(`pid ${process.pid}`);
const isSecond = (process.env.PMI_RANK ?? process.env.OMPI_COMM_WORLD_RANK) === '1';
if (how === 'early' && isSecond) cp.add(cp.ones(2), cp.ones(3));

const comm = cupyx.distributed.init_process_group();
const x = cp.ones(2);
comm.barrier();
if (comm.rank === 0) {
  if (how === 'recv') comm.recv(x, 1);
  else if (how === 'send') comm.send(cp.ones(1e6), 1);
  else comm.all_reduce(x, x);
} else if (how === 'throw') {
  cp.add(x, cp.ones(3));
} else if (how === 'timer') {
  setTimeout(() => cp.add(x, cp.ones(3)));
}
