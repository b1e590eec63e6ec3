// Host memory that a child process can map too. It lies in one file with no name, so the system takes it back when
// the last process that has the file ends, however that happens.
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <map>
#include <system_error>

#include "common/binding.h"
#include "exchange/bindings.h"
#include "memory/allocator.h"
#include "platform/system.h"

namespace {

// The file only grows, and is sparse: a segment that is released leaves a hole.
class SharedAllocator : public memory::Allocator {
 public:
  SharedAllocator() : file_(platform::createMemoryFile("cupola-arrays")) {
    if (file_ < 0) throw std::system_error(errno, std::generic_category(), "cannot make shared memory");
  }

  uintptr_t allocate(size_t bytes) override {
    if (offsets_.size() == maxSegments) return 0;
    const size_t length = wholePages(bytes);
    if (ftruncate(file_, end_ + length) != 0)
      throw std::system_error(errno, std::generic_category(), "cannot extend shared memory");
    void* mapping = mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_SHARED, file_, end_);
    if (mapping == MAP_FAILED) return 0;
    offsets_[reinterpret_cast<uintptr_t>(mapping)] = std::exchange(end_, end_ + length);
    return reinterpret_cast<uintptr_t>(mapping);
  }

  void release(uintptr_t address, size_t bytes) noexcept override {
    munmap(reinterpret_cast<void*>(address), bytes);
    platform::discardFilePages(file_, offsets_.extract(address).mapped(), wholePages(bytes));
  }

  int file() const { return file_; }

  off_t offsetOf(uintptr_t address) const {
    const auto& [start, offset] = *std::prev(offsets_.upper_bound(address));
    return offset + (address - start);
  }

 private:
  // Half of the mappings that Linux allows a process by default. V8 aborts if it finds none left.
  static constexpr size_t maxSegments = 1 << 15;

  static size_t wholePages(size_t bytes) {
    static const size_t page = sysconf(_SC_PAGESIZE);
    return (bytes + page - 1) / page * page;
  }

  const int file_;
  off_t end_ = 0;
  // By the address of each segment.
  std::map<uintptr_t, off_t> offsets_;
};

}  // namespace

void defineSharedMemory(Napi::Object exports) {
  using binding::define;
  using Napi::Env;

  define(exports, "createSharedAllocator", [](Env) { return new SharedAllocator; });
  define(exports, "sharedFile", [](Env, SharedAllocator* allocator) { return allocator->file(); });
  define(exports, "sharedOffset",
         [](Env, SharedAllocator* allocator, uintptr_t address) { return double(allocator->offsetOf(address)); });
}
