// A caching pool that rounds, splits, merges and reuses blocks of one device's memory.
#pragma once

#include <set>
#include <tuple>

#include "memory/allocator.h"

namespace memory {

// Lives in shared memory, where other threads read it. kernel/cp/backend/pool.ts has the same layout.
struct Counters {
  double used, reserved, limit, peak, freeBlocks, lastAddress;
};

struct Block {
  uintptr_t address;
  size_t bytes;
  bool inUse;
  bool small;
  // Neighbours within one segment.
  Block *before, *after;
};

class Pool {
 public:
  // With `exact`, each block is one allocation of its own size, so that tools can see an overrun.
  Pool(Allocator& allocator, Counters& counters, bool exact)
      : allocator_(allocator), counters_(counters), exact_(exact) {}

  // Returns null if the limit or the allocator refuses.
  Block* acquire(size_t bytes);
  void release(Block* block);
  // Returns every wholly free segment to the allocator.
  void trim();

 private:
  struct BySize {
    bool operator()(const Block* a, const Block* b) const {
      return std::tie(a->small, a->bytes, a->address) < std::tie(b->small, b->bytes, b->address);
    }
  };

  Block* reuse(size_t bytes, bool small);
  Block* grow(size_t bytes, bool small);
  void absorbNext(Block* block);
  void returnSegment(Block* block);

  Allocator& allocator_;
  Counters& counters_;
  bool exact_;
  std::set<Block*, BySize> free_;
};

}  // namespace memory
