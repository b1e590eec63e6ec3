// Host memory. Large segments are mapped on huge-page boundaries, which makes first use cheap.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>

#include "memory/allocator.h"
#include "platform/system.h"

namespace memory {

// The bytes of a range that nothing has written yet. The system counts a page only from its first write.
inline size_t untouchedBytes(uintptr_t address, size_t bytes) {
  static const size_t page = sysconf(_SC_PAGESIZE);
  const uintptr_t first = (address + page - 1) / page, end = (address + bytes) / page;
  if (end <= first) return 0;
  return page * (end - first - platform::countResidentPages(reinterpret_cast<void*>(first * page), end - first));
}

// Gives the whole pages of a range back to the system. They stay mapped, and read as zeros.
inline void discardPages(uintptr_t address, size_t bytes) {
  static const size_t page = sysconf(_SC_PAGESIZE);
  const uintptr_t first = (address + page - 1) / page, end = (address + bytes) / page;
  if (end > first) platform::discardPages(reinterpret_cast<void*>(first * page), (end - first) * page);
}

class HostAllocator : public Allocator {
 public:
  uintptr_t allocate(size_t bytes) override {
    if (bytes < mappedFrom) {
      void* block = nullptr;
      return posix_memalign(&block, 64, bytes) == 0 ? reinterpret_cast<uintptr_t>(block) : 0;
    }
    const size_t length = mappedLength(bytes);
    void* mapping = mmap(nullptr, length + hugePage, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED) return 0;
    const size_t lead = -reinterpret_cast<uintptr_t>(mapping) % hugePage;
    char* start = static_cast<char*>(mapping) + lead;
    if (lead) munmap(mapping, lead);
    munmap(start + length, hugePage - lead);
    platform::preferHugePages(start, length);
    return reinterpret_cast<uintptr_t>(start);
  }

  void release(uintptr_t address, size_t bytes) noexcept override {
    if (bytes < mappedFrom) std::free(reinterpret_cast<void*>(address));
    else munmap(reinterpret_cast<void*>(address), mappedLength(bytes));
  }

 private:
  static constexpr size_t hugePage = platform::hugePage;
#ifdef __SANITIZE_ADDRESS__
  // The sanitizer guards the edges of the heap's blocks only.
  static constexpr size_t mappedFrom = SIZE_MAX;
#else
  static constexpr size_t mappedFrom = hugePage;
#endif
  static size_t mappedLength(size_t bytes) { return (bytes + 0xffff) & ~size_t(0xffff); }
};

}  // namespace memory
