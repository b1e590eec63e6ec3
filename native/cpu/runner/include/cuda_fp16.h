// The common part of NVIDIA's header of this name, for the runner. Each operation rounds a float's result.
#pragma once

#include "cuda/include/cupola/scalar_types.cuh"

struct __half {
  __half() = default;
  template <class T, class = runner::Plain<T>>
  __half(T x) : stored(cupola::narrow(double(x))) {}
  operator float() const { return cupola::widen(stored); }

  cupola::float16 stored;
};
struct alignas(4) __half2 {
  __half x, y;
};
using half = __half;
using half2 = __half2;

inline half __float2half(float x) { return x; }
inline half __float2half_rn(float x) { return x; }
inline half __double2half(double x) { return x; }
inline half __int2half_rn(int x) { return x; }
inline float __half2float(half x) { return x; }
inline int __half2int_rn(half x) { return __float2int_rn(x); }
inline int __half2int_rz(half x) { return __float2int_rz(x); }
inline unsigned short __half_as_ushort(half x) { return x.stored.bits; }
inline half __ushort_as_half(unsigned short bits) { return runner::sameBits<half>(bits); }

inline half2 make_half2(half x, half y) { return {x, y}; }
inline half2 __halves2half2(half x, half y) { return {x, y}; }
inline half2 __half2half2(half x) { return {x, x}; }
inline half2 __float2half2_rn(float x) { return {x, x}; }
inline half2 __floats2half2_rn(float x, float y) { return {x, y}; }
inline half2 __float22half2_rn(float2 v) { return {v.x, v.y}; }
inline float2 __half22float2(half2 v) { return {v.x, v.y}; }
inline half __low2half(half2 v) { return v.x; }
inline half __high2half(half2 v) { return v.y; }
inline float __low2float(half2 v) { return v.x; }
inline float __high2float(half2 v) { return v.y; }

#define CUPOLA_HALF_ARITHMETIC(sign, name, name2)                                       \
  inline half operator sign(half a, half b) { return float(a) sign float(b); }          \
  inline half2 operator sign(half2 a, half2 b) { return {a.x sign b.x, a.y sign b.y}; } \
  inline half& operator sign## = (half & a, half b) { return a = a sign b; }            \
  inline half2& operator sign## = (half2 & a, half2 b) { return a = a sign b; }         \
  inline half name(half a, half b) { return a sign b; }                                 \
  inline half2 name2(half2 a, half2 b) { return a sign b; }
CUPOLA_HALF_ARITHMETIC(+, __hadd, __hadd2)
CUPOLA_HALF_ARITHMETIC(-, __hsub, __hsub2)
CUPOLA_HALF_ARITHMETIC(*, __hmul, __hmul2)
CUPOLA_HALF_ARITHMETIC(/, __hdiv, __h2div)

#define CUPOLA_HALF_COMPARISON(sign, name) \
  inline bool name(half a, half b) { return float(a) sign float(b); }
CUPOLA_HALF_COMPARISON(==, __heq)
CUPOLA_HALF_COMPARISON(<, __hlt)
CUPOLA_HALF_COMPARISON(<=, __hle)
CUPOLA_HALF_COMPARISON(>, __hgt)
CUPOLA_HALF_COMPARISON(>=, __hge)
inline bool __hne(half a, half b) { return __hlt(a, b) || __hgt(a, b); }
inline bool __hisnan(half x) { return !__heq(x, x); }

#define CUPOLA_HALF_FUNCTION(name)                   \
  inline half h##name(half x) { return name##f(x); } \
  inline half2 h2##name(half2 v) { return {h##name(v.x), h##name(v.y)}; }
CUPOLA_HALF_FUNCTION(sqrt)
CUPOLA_HALF_FUNCTION(rsqrt)
CUPOLA_HALF_FUNCTION(exp)
CUPOLA_HALF_FUNCTION(exp2)
CUPOLA_HALF_FUNCTION(log)
CUPOLA_HALF_FUNCTION(log2)
CUPOLA_HALF_FUNCTION(sin)
CUPOLA_HALF_FUNCTION(cos)
CUPOLA_HALF_FUNCTION(floor)
CUPOLA_HALF_FUNCTION(ceil)

inline half operator-(half x) { return -float(x); }
inline half __hneg(half x) { return -x; }
inline half __habs(half x) { return fabsf(x); }
inline half __hmin(half a, half b) { return fminf(a, b); }
inline half __hmax(half a, half b) { return fmaxf(a, b); }
inline half __hfma(half a, half b, half c) { return double(a) * double(b) + double(c); }
inline half2 __hfma2(half2 a, half2 b, half2 c) { return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)}; }

inline half atomicAdd(half* address, half value) {
  return __ushort_as_half(runner::update(
      &address->stored.bits, [&](unsigned short old) { return __half_as_ushort(__ushort_as_half(old) + value); }));
}
