// Lets the host's C++ compiler take unmodified CUDA C.
#pragma once

#include "cpu/runner/abi.h"

#define __CUDACC__ 1
#define __CUDACC_RTC__ 1
#define __global__
#define __device__
#define __host__
#define __constant__
#define __managed__
#define __grid_constant__
#define __forceinline__ inline
#define __noinline__
#define __launch_bounds__(...)
#define __align__(n) __attribute__((aligned(n)))
#define __builtin_assume(condition) void(0)
// A block runs on one host thread.
#define __shared__ thread_local
#define NULL __null

#define CUPOLA_EXPORT __attribute__((visibility("default")))
#define CUPOLA_OWN_NAME(number) CUPOLA_OWN_NAME_OF(number)
#define CUPOLA_OWN_NAME_OF(number) "cupola_own_" #number

using size_t = unsigned long;
using ptrdiff_t = long;
using clock_t = long;
constexpr int warpSize = 32;

extern "C" {
int printf(const char*, ...);
void* memcpy(void*, const void*, size_t) noexcept;
void* memset(void*, int, size_t) noexcept;
void* malloc(size_t) noexcept;
void free(void*) noexcept;
}

namespace runner {

static thread_local Context here __asm__("cupola_own_context");

// Initialises the reference that an `extern __shared__` array is rewritten to.
struct DynamicShared {
  template <class T>
  operator T*&() const {
    return *static_cast<T**>(static_cast<void*>(&here.dynamicShared));
  }
};

template <class To, class From>
inline To sameBits(From from) {
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

template <class... Values>
[[noreturn]] __attribute__((cold, noinline)) void fail(FaultKind kind, const char* format, Values... values) {
  char message[768];
  __builtin_snprintf(message, sizeof message, format, values...);
  here.fault(kind, message);
  __builtin_unreachable();
}

// What the compiler's checks of indices and alignment pass to their handlers.
struct CheckSite {
  const char* file;
  unsigned line, column;
  const struct {
    unsigned short kind, info;
    char name[1];
  }* type;
};

template <int... I>
struct Indices {};

template <auto Kernel>
struct Adapter;

// Unpacks a launch's void** by the kernel's own signature.
template <class... Args, void (*Kernel)(Args...)>
struct Adapter<Kernel> {
  template <int... I>
  static void spread([[maybe_unused]] void** arguments, Indices<I...>) {
    Kernel(*static_cast<Args*>(arguments[I])...);
  }
  template <int... I>
  static void count(void** arguments, Indices<I...> indices) {
    if constexpr (sizeof...(I) == sizeof...(Args)) spread(arguments, indices);
    else count(arguments, Indices<I..., sizeof...(I)>{});
  }
  static void call(void** arguments) { count(arguments, Indices<>{}); }
  static Context* context() { return &here; }
  static constexpr unsigned long sizes[] = {sizeof(Args)..., 0};
  static constexpr Entry entry = {call, context, sizeof...(Args), sizes};
};

}  // namespace runner

#define threadIdx (runner::here.thread)
#define blockIdx (runner::here.block)
#define blockDim (runner::here.blockSize)
#define gridDim (runner::here.gridSize)

#ifdef NDEBUG
#define assert(...) void(0)
#else
#define assert(...)                                                                                               \
  ((__VA_ARGS__) ? void(0)                                                                                        \
                 : runner::fail(runner::FaultKind::assertion, "the assertion `%s` failed at %s:%d", #__VA_ARGS__, \
                                __FILE__, __LINE__))
#endif

[[noreturn]] inline void __trap() { runner::fail(runner::FaultKind::failed, "%s", "__trap() was called"); }

#ifdef __CUPOLA_VIRTUAL__
[[noreturn]] inline void __cupola_fault(const char* format, long long a = 0, long long b = 0, long long c = 0) {
  runner::fail(runner::FaultKind::illegalAddress, format, a, b, c);
}

extern "C" void __ubsan_handle_out_of_bounds_abort(void* data, void* index) {
  const auto* site = static_cast<runner::CheckSite*>(data);
  runner::fail(runner::FaultKind::illegalAddress, "index %d is out of bounds for %s at %s:%u", int(long(index)),
               site->type->name, site->file, site->line);
}

extern "C" void __ubsan_handle_type_mismatch_v1_abort(void* data, void*) {
  const auto* site = static_cast<runner::CheckSite*>(data);
  runner::fail(runner::FaultKind::misaligned, "misaligned address for %s at %s:%u", site->type->name, site->file,
               site->line);
}
#endif

#include "cpu/runner/device_math.h"
#include "cpu/runner/device_sync.h"
#include "cpu/runner/device_vectors.h"
