// Cuts a program's index space into two-dimensional tiles, and evaluates it one tile at a time.
#pragma once

#include <algorithm>

#include "cpu/program.h"

namespace cpu {

inline Index ceilDiv(Index a, Index b) { return (a + b - 1) / b; }

struct Tile {
  Index rows, cols;
  Index firstCol;
  Index address[maxOperands];
};

// A tile is named by two numbers: its place among the kept axes, and among the reduced ones.
class Tiling {
 public:
  Tiling(const Program& program, int rowAxis, int colAxis);
  void locate(Index kept, Index reduced, Tile& tile) const;

  // How many tiles make a task that repays handing it to another thread.
  Index grain() const { return std::max<Index>(1, 98304 / (rows * cols * program.cost)); }

  const Program& program;
  const int rowAxis, colAxis;
  Index rows, cols;
  Index keptTiles = 1, reducedTiles = 1;

 private:
  Index steps_[maxDims];
};

// The kept axis that best serves as rows beside `colAxis`; a padding axis if there is none.
int chooseRowAxis(const Program& program, int colAxis);

// Copies between a strided block and a packed one.
void pack(void* to, Index from, Index rows, Index cols, Index rowStride, Index colStride, int itemsize);
void unpack(Index to, const void* from, Index rows, Index cols, Index rowStride, Index colStride, int itemsize);

void fenceStores();

// One thread's slots. Only one evaluator may be alive on a thread.
class Evaluator {
 public:
  // `spareSlots` are for the caller's own use.
  explicit Evaluator(const Tiling& tiling, int spareSlots = 0);

  // Returns the tile's packed values. If there is a step to run, the last one writes to `target`.
  // With `bypassCache`, that write goes straight to memory, and `fenceStores` must follow it.
  const void* evaluate(const Tile& tile, void* target = nullptr, bool bypassCache = false);
  bool isPacked(int operand, const Tile& tile) const;
  char* spare(int i) const { return slot(program_.slotCount + i); }

 private:
  char* slot(int i) const { return scratch_ + i * slotBytes_; }

  const Tiling& tiling_;
  const Program& program_;
  // How many elements go through all the steps before the next ones do.
  Index strip_;
  Index slotBytes_;
  char* scratch_;
  // What each operand's slot holds, so that scalars and repeated rows are packed once.
  struct Held {
    Index address, rows, cols;
  } held_[maxOperands];
};

}  // namespace cpu
