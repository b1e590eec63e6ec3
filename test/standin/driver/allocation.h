// The stand-in's allocations, which its IPC calls share.
#pragma once

#include <sys/mman.h>

#include <algorithm>

#include "standin.h"

namespace standin {

struct Allocation {
  const CUctx_st* owner;
  unsigned char *pages, *data;
  size_t pageBytes, bytes;
  // Holds the pages, once another process may open them.
  int file = -1;
  bool isImported = false;

  void protect(int access) const { mprotect(pages, pageBytes, access); }
  bool marginsIntact() const {
    const auto intact = [](unsigned char byte) { return byte == poison; };
    return std::all_of(pages, data, intact) && std::all_of(data + bytes, pages + pageBytes, intact);
  }
};

// A new allocation's addresses and guards, with nothing in its pages.
Allocation& reserve(const CUctx_st& context, size_t bytes);
void remove(const Allocation& allocation);
// The current context's allocation that starts at the address.
Allocation& allocationAt(CUdeviceptr address);
// Comes before an allocation is freed. The documentation leaves that undefined while another process has it open, so
// it then breaks the context.
void withdraw(Allocation& allocation);

}  // namespace standin
