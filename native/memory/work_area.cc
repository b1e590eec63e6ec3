// The linker sends the addon's calls to the heap here (see --wrap in CMakeLists.txt), which takes in the FFT's too.
#include "memory/work_area.h"

#include <atomic>
#include <cerrno>
#include <cstdint>
#include <new>
#include <utility>

#include "platform/system.h"

namespace {

constexpr size_t leastCounted = 1 << 16;

// The Node threads that are in a limited call. They share one allowance, as they do the host's memory.
std::atomic<int> limitedThreads{0};
thread_local bool isLimitedHere = false;
std::atomic<int64_t> allowance{0};

bool take(size_t bytes) {
  if (bytes < leastCounted || limitedThreads == 0) return true;
  if (allowance.fetch_sub(bytes) >= int64_t(bytes)) return true;
  allowance += bytes;
  return false;
}

void giveBack(void* block) {
  if (limitedThreads == 0) return;
  if (const size_t bytes = platform::sizeOfHeapBlock(block); bytes >= leastCounted) allowance += bytes;
}

}  // namespace

void memory::allowForWork(double bytes) {
  const bool isFinite = bytes < 0x1p62;
  if (isFinite) allowance = int64_t(bytes);
  limitedThreads += int(isFinite) - int(std::exchange(isLimitedHere, isFinite));
}

void memory::claimForWork(double bytes) {
  if (bytes > 0 && !take(size_t(bytes))) throw std::bad_alloc();
}

extern "C" {

void* __real_malloc(size_t);
int __real_posix_memalign(void**, size_t, size_t);
void __real_free(void*);

void* __wrap_malloc(size_t bytes) { return take(bytes) ? __real_malloc(bytes) : nullptr; }
int __wrap_posix_memalign(void** block, size_t alignment, size_t bytes) {
  return take(bytes) ? __real_posix_memalign(block, alignment, bytes) : ENOMEM;
}
void __wrap_free(void* block) { giveBack(block), __real_free(block); }

// `new`, `new (std::nothrow)`, and `delete` without and with a size.
void* __real__Znwm(size_t);
void* __real__ZnwmRKSt9nothrow_t(size_t, const std::nothrow_t&);
void __real__ZdlPv(void*);
void __real__ZdlPvm(void*, size_t);

void* __wrap__Znwm(size_t bytes) { return take(bytes) ? __real__Znwm(bytes) : throw std::bad_alloc(); }
void* __wrap__ZnwmRKSt9nothrow_t(size_t bytes, const std::nothrow_t& tag) {
  return take(bytes) ? __real__ZnwmRKSt9nothrow_t(bytes, tag) : nullptr;
}
void __wrap__ZdlPv(void* block) { giveBack(block), __real__ZdlPv(block); }
void __wrap__ZdlPvm(void* block, size_t bytes) { giveBack(block), __real__ZdlPvm(block, bytes); }
}
