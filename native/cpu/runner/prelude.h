// Lets the host's C++ compiler take unmodified CUDA C.
#pragma once

#include "cpu/libm.h"
#include "cpu/runner/abi.h"

#define __global__
#define __device__
#define __host__
#define __constant__
#define __forceinline__ inline
#define __noinline__
#define __launch_bounds__(...)
#define __align__(n) __attribute__((aligned(n)))
// A block runs on one host thread.
#define __shared__ thread_local

using size_t = unsigned long;
using uint3 = runner::Dim3;
constexpr int warpSize = 32;

namespace runner {
static thread_local Context here;
}

#define threadIdx (runner::here.thread)
#define blockIdx (runner::here.block)
#define blockDim (runner::here.blockSize)
#define gridDim (runner::here.gridSize)

extern "C" {
int printf(const char*, ...);
void* memcpy(void*, const void*, size_t) noexcept;
void* memset(void*, int, size_t) noexcept;
}

#define CUPOLA_OVERLOAD1(name, vector) \
  inline float name(float x) { return name##f(x); }
#define CUPOLA_OVERLOAD2(name, vector) \
  inline float name(float x, float y) { return name##f(x, y); }
CUPOLA_LIBM(CUPOLA_OVERLOAD1, CUPOLA_OVERLOAD2)

template <class A, class B>
inline auto min(A a, B b) {
  return b < a || a != a ? b : a;
}
template <class A, class B>
inline auto max(A a, B b) {
  return b > a || a != a ? b : a;
}

inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
inline unsigned __umulhi(unsigned a, unsigned b) { return static_cast<unsigned long long>(a) * b >> 32; }

inline void __syncthreads() { runner::here.barrier(); }
inline void __syncwarp(unsigned mask = ~0u) { runner::here.exchange(mask, 0); }
inline void __threadfence() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }

namespace runner {

inline int lane() {
  return ((here.thread.z * here.blockSize.y + here.thread.y) * here.blockSize.x + here.thread.x) % warpSize;
}

// `source` counts from the start of this lane's group of `width`. Outside it, a lane keeps its value.
template <class T>
inline T shuffle(unsigned mask, T value, int source, int width) {
  unsigned long long bits = 0;
  static_assert(sizeof(T) <= sizeof bits);
  memcpy(&bits, &value, sizeof value);
  const unsigned long long* offered = here.exchange(mask, bits);
  if (source >= 0 && source < width) memcpy(&value, &offered[lane() / width * width + source], sizeof value);
  return value;
}

template <class T, class Change>
inline T update(T* address, Change change) {
  T before = *address, after;
  do after = change(before);
  while (!__atomic_compare_exchange(address, &before, &after, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED));
  return before;
}

template <class T>
struct Exactly {
  using type = T;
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

template <class T>
inline T __shfl_sync(unsigned mask, T value, int source, int width = warpSize) {
  return runner::shuffle(mask, value, source & (width - 1), width);
}
template <class T>
inline T __shfl_down_sync(unsigned mask, T value, unsigned delta, int width = warpSize) {
  return runner::shuffle(mask, value, runner::lane() % width + int(delta), width);
}
template <class T>
inline T __shfl_up_sync(unsigned mask, T value, unsigned delta, int width = warpSize) {
  return runner::shuffle(mask, value, runner::lane() % width - int(delta), width);
}
template <class T>
inline T __shfl_xor_sync(unsigned mask, T value, int flip, int width = warpSize) {
  return runner::shuffle(mask, value, (runner::lane() % width) ^ flip, width);
}
inline unsigned __ballot_sync(unsigned mask, int predicate) {
  const unsigned long long* offered = runner::here.exchange(mask, predicate != 0);
  unsigned votes = 0;
  for (int i = 0; i < warpSize; i++) votes |= unsigned(offered[i] == 1) << i;
  return votes & mask;
}

#define CUPOLA_ATOMIC(name, result)                                                    \
  template <class T>                                                                   \
  inline T name(T* address, typename runner::Exactly<T>::type value) {                 \
    return runner::update(address, [&]([[maybe_unused]] T old) { return T(result); }); \
  }
CUPOLA_ATOMIC(atomicAdd, old + value)
CUPOLA_ATOMIC(atomicSub, old - value)
CUPOLA_ATOMIC(atomicExch, value)
CUPOLA_ATOMIC(atomicMin, min(old, value))
CUPOLA_ATOMIC(atomicMax, max(old, value))
CUPOLA_ATOMIC(atomicAnd, (old & value))
CUPOLA_ATOMIC(atomicOr, old | value)
CUPOLA_ATOMIC(atomicXor, old ^ value)

template <class T>
inline T atomicCAS(T* address, typename runner::Exactly<T>::type expected, typename runner::Exactly<T>::type value) {
  return runner::update(address, [&](T old) { return old == expected ? value : old; });
}
