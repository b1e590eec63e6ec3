// What the runner and a compiled kernel share. It includes no standard header, for compile speed.
#pragma once

namespace runner {

struct Dim3 {
  unsigned x, y, z;
};

// The running thread's view of its launch.
struct Context {
  Dim3 thread, block, blockSize, gridSize;
  void (*barrier)();
  // Waits for the warp's lanes in `mask`, and returns the 32 values that they offered.
  const unsigned long long* (*exchange)(unsigned mask, unsigned long long value);
};

struct Entry {
  void (*call)(void** arguments);
  Context* (*context)();
  int argumentCount;
  const unsigned long* argumentSizes;
};

}  // namespace runner
