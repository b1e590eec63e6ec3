// CUDA's barriers, warp functions, atomics and memory functions. Part of the prelude.
#pragma once

#define __syncthreads() void(runner::here.barrier(__COUNTER__, false))
#define __syncthreads_count(...) runner::here.barrier(__COUNTER__, (__VA_ARGS__) != 0)
#define __syncthreads_or(...) int(__syncthreads_count(__VA_ARGS__) > 0)
#define __syncthreads_and(...) int(__syncthreads_count(!(__VA_ARGS__)) == 0)
#define __activemask() (runner::here.exchange(0, __COUNTER__)->present)

inline void __syncwarp(unsigned mask = ~0u) { runner::here.exchange(mask, 0); }
inline void __threadfence() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
inline void __threadfence_block() { __threadfence(); }
inline void __threadfence_system() { __threadfence(); }

namespace runner {

extern "C" int readClock(int clock, long* secondsAndNanoseconds) __asm__("clock_gettime");

inline int lane() {
  return ((here.thread.z * here.blockSize.y + here.thread.y) * here.blockSize.x + here.thread.x) % warpSize;
}

template <class T>
inline unsigned long long bitsOf(T value) {
  unsigned long long bits = 0;
  static_assert(sizeof(T) <= sizeof bits);
  memcpy(&bits, &value, sizeof value);
  return bits;
}

// `source` counts from the start of this lane's group of `width`. Outside it, a lane keeps its value,
// unless it `looksBack` into the earlier groups.
template <class T>
inline T shuffle(unsigned mask, T value, int source, int width, bool looksBack = false) {
  const Exchange* offered = here.exchange(mask, bitsOf(value));
  if ((source >= 0 || looksBack) && source < width)
    memcpy(&value, &offered->values[lane() / width * width + source], sizeof value);
  return value;
}

// The lanes that offered `wanted`.
inline unsigned lanesWith(const Exchange* offered, unsigned long long wanted) {
  unsigned lanes = 0;
  for (int i = 0; i < warpSize; i++) lanes |= unsigned(offered->values[i] == wanted) << i;
  return lanes & offered->present;
}

template <class T, class Change>
inline T update(T* address, Change change) {
  T before = *address, after;
  do after = change(before);
  while (!__atomic_compare_exchange(address, &before, &after, true, __ATOMIC_ACQ_REL, __ATOMIC_RELAXED));
  return before;
}

}  // namespace runner

// These count nanoseconds, in place of a multiprocessor's cycles.
inline long long clock64() {
  long time[2];
  runner::readClock(1, time);
  return time[0] * 1000000000 + time[1];
}
inline clock_t clock() { return clock64(); }
inline void __nanosleep(unsigned nanoseconds) {
  for (const long long end = clock64() + nanoseconds; clock64() < end;) continue;
}

template <class T>
inline T __ldg(const T* address) {
  return *address;
}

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
  return runner::shuffle(mask, value, (runner::lane() ^ (flip & 31)) - runner::lane() / width * width, width, true);
}

inline unsigned __ballot_sync(unsigned mask, int predicate) {
  return runner::lanesWith(runner::here.exchange(mask, predicate != 0), 1);
}
inline int __any_sync(unsigned mask, int predicate) { return __ballot_sync(mask, predicate) != 0; }
inline int __all_sync(unsigned mask, int predicate) { return !__any_sync(mask, !predicate); }

template <class T>
inline unsigned __match_any_sync(unsigned mask, T value) {
  return runner::lanesWith(runner::here.exchange(mask, runner::bitsOf(value)), runner::bitsOf(value));
}
template <class T>
inline unsigned __match_all_sync(unsigned mask, T value, int* areAllSame) {
  const runner::Exchange* offered = runner::here.exchange(mask, runner::bitsOf(value));
  *areAllSame = runner::lanesWith(offered, runner::bitsOf(value)) == offered->present;
  return *areAllSame ? mask : 0;
}

#define CUPOLA_WARP_REDUCTION(name, result)                                 \
  template <class T>                                                        \
  inline T __reduce_##name##_sync(unsigned mask, T total) {                 \
    const runner::Exchange* offered = runner::here.exchange(mask, total);   \
    for (int i = 0; i < warpSize; i++) {                                    \
      const T value = T(offered->values[i]);                                \
      if (offered->present >> i & 1 && i != runner::lane()) total = result; \
    }                                                                       \
    return total;                                                           \
  }
CUPOLA_WARP_REDUCTION(add, total + value)
CUPOLA_WARP_REDUCTION(min, min(total, value))
CUPOLA_WARP_REDUCTION(max, max(total, value))
CUPOLA_WARP_REDUCTION(and, (total & value))
CUPOLA_WARP_REDUCTION(or, total | value)
CUPOLA_WARP_REDUCTION(xor, total ^ value)

// Only the types that CUDA has an overload for, so that what compiles here compiles for a GPU.
#define CUPOLA_ATOMIC(T, name, result)                                                              \
  template <class = void>                                                                           \
  inline T name(T* address, T value) {                                                              \
    return runner::update(address, [&]([[maybe_unused]] T old) { return static_cast<T>(result); }); \
  }
#define CUPOLA_ATOMIC_CAS(T)                                                              \
  template <class = void>                                                                 \
  inline T atomicCAS(T* address, T expected, T value) {                                   \
    return runner::update(address, [&](T old) { return old == expected ? value : old; }); \
  }
#define CUPOLA_ORDER_AND_BIT_ATOMICS(T)        \
  CUPOLA_ATOMIC(T, atomicMin, min(old, value)) \
  CUPOLA_ATOMIC(T, atomicMax, max(old, value)) \
  CUPOLA_ATOMIC(T, atomicAnd, (old & value))   \
  CUPOLA_ATOMIC(T, atomicOr, old | value)      \
  CUPOLA_ATOMIC(T, atomicXor, old ^ value)
#define CUPOLA_INTEGER_ATOMICS(T)          \
  CUPOLA_ATOMIC(T, atomicAdd, old + value) \
  CUPOLA_ATOMIC(T, atomicExch, value)      \
  CUPOLA_ATOMIC_CAS(T)                     \
  CUPOLA_ORDER_AND_BIT_ATOMICS(T)
CUPOLA_INTEGER_ATOMICS(int)
CUPOLA_INTEGER_ATOMICS(unsigned)
CUPOLA_INTEGER_ATOMICS(unsigned long long)
CUPOLA_ORDER_AND_BIT_ATOMICS(long long)
CUPOLA_ATOMIC_CAS(unsigned short)
CUPOLA_ATOMIC(int, atomicSub, old - value)
CUPOLA_ATOMIC(unsigned, atomicSub, old - value)
CUPOLA_ATOMIC(unsigned, atomicInc, old >= value ? 0 : old + 1)
CUPOLA_ATOMIC(unsigned, atomicDec, old == 0 || old > value ? value : old - 1)
CUPOLA_ATOMIC(float, atomicAdd, old + value)
CUPOLA_ATOMIC(float, atomicExch, value)
CUPOLA_ATOMIC(double, atomicAdd, old + value)

#define atomicAdd_block atomicAdd
#define atomicAdd_system atomicAdd
