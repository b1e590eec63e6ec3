// Where a pool gets its segments. The CUDA addon passes one of these to the core addon.
#pragma once

#include <cstddef>
#include <cstdint>

namespace memory {

class Allocator {
 public:
  virtual ~Allocator() = default;
  // Returns 0 when memory is short, and throws on any other failure.
  virtual uintptr_t allocate(size_t bytes) = 0;
  virtual void release(uintptr_t address, size_t bytes) noexcept = 0;
};

}  // namespace memory
