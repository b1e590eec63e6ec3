// Heat flow on a plate whose rows are split among the ranks. Rank 0 saves the result to the file named first.
const comm = cupyx.distributed.init_process_group();
const { rank, size } = comm;
const [ROWS, COLUMNS, STEPS] = [24, 16, 30];
const rows = ROWS / size;

const plate = rank === 0 ? (cp.arange(ROWS * COLUMNS) % 17).reshape(ROWS, COLUMNS) * 1.0 : null;
// One row of halo above and below, which stays cold at the plate's edges.
const u = cp.zeros([rows + 2, COLUMNS]);
comm.scatter(plate, u['1:-1']);

for (let step = 0; step < STEPS; step++) {
  if (rank > 0) comm.send_recv(u[1], u[0], rank - 1);
  if (rank < size - 1) comm.send_recv(u[-2], u[-1], rank + 1);
  u['1:-1, 1:-1'] = 0.25 * (u[':-2, 1:-1'] + u['2:, 1:-1'] + u['1:-1, :-2'] + u['1:-1, 2:']);
}

comm.gather(u['1:-1'], plate);
if (plate !== null) cp.save(process.argv[2], plate);
