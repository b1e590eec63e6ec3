// Device memory. Its pages are inaccessible except while its own context's work runs, it starts out
// poisoned, and it lies between guard pages with a checked margin up to them.
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <csetjmp>
#include <csignal>
#include <cstring>
#include <map>
#include <vector>

#include "standin.h"

namespace standin {
namespace {

const size_t page = sysconf(_SC_PAGESIZE);

size_t roundUp(size_t n, size_t unit) { return (n + unit - 1) / unit * unit; }

struct Allocation {
  const CUctx_st* owner;
  unsigned char *pages, *data;
  size_t pageBytes, bytes;

  void protect(int access) const { mprotect(pages, pageBytes, access); }
  bool marginsIntact() const {
    const auto intact = [](unsigned char byte) { return byte == poison; };
    return std::all_of(pages, data, intact) && std::all_of(data + bytes, pages + pageBytes, intact);
  }
};

// By the address of the first page.
std::map<uintptr_t, Allocation> allocations;

const Allocation* containing(uintptr_t address) {
  auto after = allocations.upper_bound(address);
  if (after == allocations.begin()) return nullptr;
  const auto& [start, allocation] = *--after;
  return address < start + allocation.pageBytes ? &allocation : nullptr;
}

// An allocation is opened when running work first touches it.
const CUctx_st* running;
const Allocation* opened[4096];
size_t openedCount;
sigjmp_buf escape;

void onFault(int signal, siginfo_t* info, void*) {
  const Allocation* hit = signal == SIGSEGV ? containing(reinterpret_cast<uintptr_t>(info->si_addr)) : nullptr;
  if (!hit || hit->owner != running || openedCount == std::size(opened)) siglongjmp(escape, signal);
  hit->protect(PROT_READ | PROT_WRITE);
  opened[openedCount++] = hit;
}

class FaultHandlers {
 public:
  FaultHandlers() {
    struct sigaction action = {};
    action.sa_sigaction = onFault;
    action.sa_flags = SA_SIGINFO;
    for (size_t i = 0; i < std::size(signals); i++) sigaction(signals[i], &action, &before_[i]);
  }
  ~FaultHandlers() {
    for (size_t i = 0; i < std::size(signals); i++) sigaction(signals[i], &before_[i], nullptr);
    while (openedCount) opened[--openedCount]->protect(PROT_NONE);
  }

 private:
  // Kernels are compiled to trap on a misaligned access.
  static constexpr int signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGTRAP};
  struct sigaction before_[std::size(signals)];
};

void requireRange(const CUctx_st& context, CUdeviceptr address, size_t bytes) {
  require(owns(context, address, bytes), CUDA_ERROR_INVALID_VALUE,
          "the range is not within one allocation of this context");
}

void copy(const CUctx_st& context, void* to, const void* from, size_t bytes) {
  withMemory(context, [&] { std::memcpy(to, from, bytes); }, [] { return "a copy"; });
}

void* pointer(CUdeviceptr address) { return reinterpret_cast<void*>(address); }

}  // namespace

bool owns(const CUctx_st& context, CUdeviceptr address, size_t bytes) {
  const Allocation* found = containing(address);
  if (!found || found->owner != &context) return false;
  const auto start = reinterpret_cast<uintptr_t>(found->data);
  return address >= start && address + bytes <= start + found->bytes;
}

void withMemory(const CUctx_st& context, const std::function<void()>& work, const std::function<std::string()>& where) {
  const FaultHandlers handlers;
  running = &context;
  const int signal = sigsetjmp(escape, true);
  if (signal == SIGILL || signal == SIGTRAP)
    throw Refusal{CUDA_ERROR_MISALIGNED_ADDRESS, "misaligned access in " + where()};
  if (signal) throw Refusal{CUDA_ERROR_ILLEGAL_ADDRESS, "access outside this context's memory in " + where()};
  work();
  for (size_t i = 0; i < openedCount; i++) {
    if (!opened[i]->marginsIntact())
      throw Refusal{CUDA_ERROR_ILLEGAL_ADDRESS, "write outside an allocation in " + where()};
  }
}

}  // namespace standin

using namespace standin;

CUresult cuMemGetInfo(size_t* free, size_t* total) {
  ENTRY({
    *free = deviceBytes - current().allocated;
    *total = deviceBytes;
  });
}

CUresult cuMemAlloc(CUdeviceptr* address, size_t bytes) {
  ENTRY({
    CUctx_st& context = current();
    require(bytes > 0, CUDA_ERROR_INVALID_VALUE, "zero bytes");
    require(bytes <= deviceBytes - context.allocated, CUDA_ERROR_OUT_OF_MEMORY, "");
    const size_t pageBytes = roundUp(bytes, page);
    void* mapping = mmap(nullptr, pageBytes + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    require(mapping != MAP_FAILED, CUDA_ERROR_OUT_OF_MEMORY, "the host has no room for the mapping");
    auto* pages = static_cast<unsigned char*>(mapping) + page;
    const Allocation made{&context, pages, pages + pageBytes - roundUp(bytes, 256), pageBytes, bytes};
    made.protect(PROT_READ | PROT_WRITE);
    std::memset(pages, poison, pageBytes);
    made.protect(PROT_NONE);
    allocations[reinterpret_cast<uintptr_t>(pages)] = made;
    context.allocated += bytes;
    *address = reinterpret_cast<uintptr_t>(made.data);
  });
}

// The documentation says only that this may synchronise, so it does not.
CUresult cuMemFree(CUdeviceptr address) {
  ENTRY({
    requireRange(current(), address, 1);
    const Allocation found = *containing(address);
    require(pointer(address) == found.data, CUDA_ERROR_INVALID_VALUE, "not the start of an allocation");
    allocations.erase(reinterpret_cast<uintptr_t>(found.pages));
    munmap(found.pages - page, found.pageBytes + 2 * page);
    current().allocated -= found.bytes;
  });
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, size_t bytes, CUstream stream) {
  ENTRY({
    CUctx_st& context = current();
    requireRange(context, to, bytes);
    const auto* first = static_cast<const char*>(from);
    enqueue(stream, [&context, to, staged = std::vector<char>(first, first + bytes)] {
      copy(context, pointer(to), staged.data(), staged.size());
    });
  });
}

CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, size_t bytes, CUstream stream) {
  ENTRY({
    CUctx_st& context = current();
    requireRange(context, from, bytes);
    enqueue(stream, [&context, to, from, bytes] { copy(context, to, pointer(from), bytes); });
  });
}

// Serialised with all work in both contexts.
CUresult cuMemcpyPeer(CUdeviceptr to, CUcontext target, CUdeviceptr from, CUcontext source, size_t bytes) {
  ENTRY({
    drain(current());
    requireRange(*target, to, bytes);
    requireRange(*source, from, bytes);
    drain(*source);
    drain(*target);
    std::vector<char> staged(bytes);
    copy(*source, staged.data(), pointer(from), bytes);
    copy(*target, pointer(to), staged.data(), bytes);
  });
}
