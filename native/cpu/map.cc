// Evaluates a program into its output.
#include "cpu/threads.h"
#include "cpu/tiles.h"

namespace cpu {

bool runMap(const Program& program, bool isNew, const volatile int* stop) {
  const int colAxis = program.ndim - 1;
  const Tiling tiling(program, chooseRowAxis(program, colAxis), colAxis);
  const Operand& out = program.operands[0];
  const Index tiles = tiling.keptTiles;
  // Long runs let the hardware prefetcher work, and short ones balance the threads and notice a stop.
  const Index perTask = std::clamp<Index>(tiles / (8 * threadCount()), tiling.grain(), 64 * tiling.grain());
  // A new array that no cache could hold is written past the caches.
  const bool bypassCache = isNew && program.size * out.itemsize >= 32 << 20;
  return parallel(ceilDiv(tiles, perTask), isNew ? stop : nullptr, [&](Tasks& tasks) {
    Evaluator evaluator(tiling);
    Tile tile;
    for (Index task; tasks.take(task);) {
      for (Index t = task * perTask; t < std::min(tiles, (task + 1) * perTask); t++) {
        tiling.locate(t, 0, tile);
        void* target = evaluator.isPacked(0, tile) ? reinterpret_cast<void*>(tile.address[0]) : nullptr;
        const void* values = evaluator.evaluate(tile, target, target && bypassCache);
        if (values == target) continue;
        unpack(tile.address[0], values, tile.rows, tile.cols, out.strides[tiling.rowAxis], out.strides[colAxis],
               out.itemsize);
      }
    }
    if (bypassCache) fenceStores();
  });
}

}  // namespace cpu
