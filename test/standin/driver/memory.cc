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

#include "allocation.h"

namespace standin {
namespace {

const size_t page = sysconf(_SC_PAGESIZE);

size_t roundUp(size_t n, size_t unit) { return (n + unit - 1) / unit * unit; }

// By the address of the first page.
std::map<uintptr_t, Allocation> allocations;

Allocation* containing(uintptr_t address) {
  auto after = allocations.upper_bound(address);
  if (after == allocations.begin()) return nullptr;
  auto& [start, allocation] = *--after;
  return address < start + allocation.pageBytes ? &allocation : nullptr;
}

// An allocation is opened when running work first touches it.
const CUctx_st* running;
const Allocation* opened[4096];
size_t openedCount;
sigjmp_buf escape;

void onFault(int signal, siginfo_t* info, void*) {
  const Allocation* hit = signal == SIGSEGV ? containing(reinterpret_cast<uintptr_t>(info->si_addr)) : nullptr;
  const bool isReachable = hit && (hit->owner == running || running->reachesPeer);
  if (!isReachable || openedCount == std::size(opened)) siglongjmp(escape, signal);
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

// Whole chunks are private views of one poisoned file, so a large allocation costs the host only what is written to it.
void poisonPages(unsigned char* pages, size_t bytes) {
  constexpr size_t chunk = 4 << 20;
  const size_t mapped = bytes / chunk * chunk;
  bool isDone = mprotect(pages + mapped, bytes - mapped, PROT_READ | PROT_WRITE) == 0;
  if (isDone) std::memset(pages + mapped, poison, bytes - mapped);
  for (size_t at = 0; isDone && at < mapped; at += chunk) {
    static const int file = [] {
      const int made = memfd_create("stand-in-poison", MFD_CLOEXEC);
      return write(made, std::string(chunk, char(poison)).data(), chunk) == chunk ? made : -1;
    }();
    isDone = mmap(pages + at, chunk, PROT_NONE, MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE, file, 0) != MAP_FAILED;
  }
  require(isDone && mprotect(pages, bytes, PROT_NONE) == 0, CUDA_ERROR_UNKNOWN, "the host cannot poison new memory");
}

// The size of each page-locked host allocation, by its address.
std::map<uintptr_t, size_t> pinned;

}  // namespace

Allocation& reserve(const CUctx_st& context, size_t bytes) {
  const size_t pageBytes = roundUp(bytes, page);
  void* mapping = mmap(nullptr, pageBytes + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  require(mapping != MAP_FAILED, CUDA_ERROR_OUT_OF_MEMORY, "the host has no room for the mapping");
  auto* pages = static_cast<unsigned char*>(mapping) + page;
  countLive(1);
  const Allocation made{&context, pages, pages + pageBytes - roundUp(bytes, 256), pageBytes, bytes};
  return allocations[reinterpret_cast<uintptr_t>(pages)] = made;
}

void remove(const Allocation& allocation) {
  munmap(allocation.pages - page, allocation.pageBytes + 2 * page);
  allocations.erase(reinterpret_cast<uintptr_t>(allocation.pages));
  countLive(-1);
}

Allocation& allocationAt(CUdeviceptr address) {
  expect(owns(current(), address, 1), "not an allocation of this context");
  expect(pointer(address) == containing(address)->data, "not the start of an allocation");
  return *containing(address);
}

bool owns(const CUctx_st& context, CUdeviceptr address, size_t bytes) {
  const Allocation* found = containing(address);
  if (!found || found->owner != &context) return false;
  const auto start = reinterpret_cast<uintptr_t>(found->data);
  return address >= start && address + bytes <= start + found->bytes;
}

bool isPinned(const void* address, size_t bytes) {
  const auto start = reinterpret_cast<uintptr_t>(address);
  auto found = pinned.upper_bound(start);
  return found != pinned.begin() && (--found, start + bytes <= found->first + found->second);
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
    requireNoStrictCapture();
    require(bytes > 0, CUDA_ERROR_INVALID_VALUE, "zero bytes");
    require(bytes <= deviceBytes - context.allocated, CUDA_ERROR_OUT_OF_MEMORY, "");
    const Allocation& made = reserve(context, bytes);
    poisonPages(made.pages, made.pageBytes);
    context.allocated += bytes;
    *address = reinterpret_cast<uintptr_t>(made.data);
  });
}

// The documentation says only that this may synchronise, so it does not.
CUresult cuMemFree(CUdeviceptr address) {
  ENTRY({
    Allocation& found = allocationAt(address);
    requireNoStrictCapture();
    withdraw(found);
    current().allocated -= found.bytes;
    remove(found);
  });
}

CUresult cuMemGetAddressRange(CUdeviceptr* base, size_t* bytes, CUdeviceptr address) {
  ENTRY({
    require(owns(current(), address, 1), CUDA_ERROR_NOT_FOUND, "not within an allocation of this context");
    if (base) *base = reinterpret_cast<uintptr_t>(containing(address)->data);
    if (bytes) *bytes = containing(address)->bytes;
  });
}

CUresult cuMemHostAlloc(void** address, size_t bytes, unsigned flags) {
  ENTRY({
    current();
    requireNoStrictCapture();
    require(bytes > 0, CUDA_ERROR_INVALID_VALUE, "zero bytes");
    require(flags == CU_MEMHOSTALLOC_PORTABLE, CUDA_ERROR_INVALID_VALUE, "the stand-in pins only for all contexts");
    void* mapping = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    require(mapping != MAP_FAILED, CUDA_ERROR_OUT_OF_MEMORY, "");
    pinned[reinterpret_cast<uintptr_t>(mapping)] = bytes;
    countLive(1);
    *address = std::memset(mapping, poison, bytes);
  });
}

CUresult cuMemFreeHost(void* address) {
  ENTRY({
    current();
    requireNoStrictCapture();
    const auto found = pinned.find(reinterpret_cast<uintptr_t>(address));
    require(found != pinned.end(), CUDA_ERROR_INVALID_VALUE, "not the start of a pinned allocation");
    munmap(address, found->second);
    pinned.erase(found);
    countLive(-1);
  });
}

// Unlike cuPointerGetAttribute, this succeeds for memory that the driver does not know, and gives zero.
CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute* attributes, void** values, CUdeviceptr address) {
  ENTRY({
    expect(count == 1 && *attributes == CU_POINTER_ATTRIBUTE_MEMORY_TYPE, "the stand-in knows only the memory's type");
    const unsigned type = containing(address) ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_HOST;
    *static_cast<unsigned*>(*values) = containing(address) || isPinned(pointer(address), 1) ? type : 0;
  });
}
