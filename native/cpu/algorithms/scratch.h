// Working memory for the length of a call. Large blocks get huge pages, which are far cheaper to touch first.
#pragma once

#include <cstdlib>
#include <new>

#include "platform/system.h"

namespace cpu {

template <class T>
class Scratch {
 public:
  explicit Scratch(size_t count) : data(static_cast<T*>(allocate(count * sizeof(T)))) {}
  Scratch(const Scratch&) = delete;
  ~Scratch() { std::free(data); }

  T* const data;

 private:
  static void* allocate(size_t bytes) {
    using platform::hugePage;
    void* block = nullptr;
    if (posix_memalign(&block, bytes < hugePage ? 16 : hugePage, bytes) != 0) throw std::bad_alloc();
    if (bytes >= hugePage) platform::preferHugePages(block, bytes);
    return block;
  }
};

}  // namespace cpu
