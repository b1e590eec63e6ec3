// CUDA's math functions and arithmetic intrinsics. Part of the prelude. The fast forms are the exact ones here.
#pragma once

#include "cpu/libm.h"

#define CUPOLA_MORE_LIBM(T, f)                                                                                    \
  T exp10##f(T) noexcept, logb##f(T) noexcept, nearbyint##f(T) noexcept, fdim##f(T, T) noexcept,                  \
      remainder##f(T, T) noexcept, fma##f(T, T, T) noexcept, modf##f(T, T*) noexcept, scalbn##f(T, int) noexcept, \
      remquo##f(T, T, int*) noexcept;                                                                             \
  void sincos##f(T, T*, T*) noexcept;                                                                             \
  int ilogb##f(T) noexcept;                                                                                       \
  long lrint##f(T) noexcept, lround##f(T) noexcept;                                                               \
  long long llrint##f(T) noexcept, llround##f(T) noexcept;
extern "C" {
CUPOLA_MORE_LIBM(double, )
CUPOLA_MORE_LIBM(float, f)
double j0(double) noexcept, j1(double) noexcept, jn(int, double) noexcept;
float j0f(float) noexcept, j1f(float) noexcept, jnf(int, float) noexcept;
double y0(double) noexcept, y1(double) noexcept, yn(int, double) noexcept;
float y0f(float) noexcept, y1f(float) noexcept, ynf(int, float) noexcept;
}

namespace runner {

template <bool>
struct Only {};
template <>
struct Only<true> {
  using type = void;
};
// Admits a template only for built-in types.
template <class T>
using Plain = typename Only<!__is_class(T)>::type;

constexpr double pi = 3.14159265358979323846;

// Reduces the argument exactly, so that whole numbers give exact zeros.
inline double sinOfHalfTurns(double x) {
  const double turn = remainder(x, 2.0);
  return sin(pi * (fabs(turn) > 0.5 ? copysign(1.0, turn) - turn : turn));
}

// Newton's method on the logarithm of erfc, which is concave.
inline double inverseErfc(double y) {
  if (!(y > 0 && y < 2)) return y == 0 ? __builtin_inf() : y == 2 ? -__builtin_inf() : __builtin_nan("");
  if (y > 1) return -inverseErfc(2 - y);
  double x = sqrt(-log(y)) * 0.99;
  for (int i = 0; i < 10; i++) x += log(erfc(x) / y) * erfc(x) * exp(x * x) * (sqrt(pi) / 2);
  return x;
}

inline double inverseErf(double y) {
  if (!(fabs(y) < 0.5)) return copysign(inverseErfc(1 - fabs(y)), y);
  double x = y;
  for (int i = 0; i < 6; i++) x -= (erf(x) - y) * exp(x * x) * (sqrt(pi) / 2);
  return x;
}

// A conversion on a GPU gives the nearest value that fits, and zero for NaN.
template <class To>
inline To saturate(double x) {
  constexpr To least = To(-1) < 0 ? To(1) << (8 * sizeof(To) - 1) : 0, greatest = ~least;
  return x != x ? 0 : x <= double(least) ? least : x >= double(greatest) ? greatest : To(x);
}

}  // namespace runner

#define CUPOLA_DERIVED(name, value)                         \
  inline double name(double x) { return value; }            \
  inline float name##f(float x) { return name(double(x)); } \
  CUPOLA_OVERLOAD1(name, )
// The templates take integers and mixed types, which would be ambiguous between float and double.
#define CUPOLA_OVERLOAD1(name, vector)              \
  inline float name(float x) { return name##f(x); } \
  template <class T, class = runner::Plain<T>>      \
  inline double name(T x) {                         \
    return name(double(x));                         \
  }
#define CUPOLA_OVERLOAD2(name, vector)                                            \
  inline float name(float x, float y) { return name##f(x, y); }                   \
  template <class A, class B, class = runner::Plain<A>, class = runner::Plain<B>> \
  inline double name(A x, B y) {                                                  \
    return name(double(x), double(y));                                            \
  }
CUPOLA_LIBM(CUPOLA_OVERLOAD1, CUPOLA_OVERLOAD2)
CUPOLA_OVERLOAD1(exp10, )
CUPOLA_OVERLOAD1(logb, )
CUPOLA_OVERLOAD1(nearbyint, )
CUPOLA_OVERLOAD2(fdim, )
CUPOLA_OVERLOAD2(remainder, )
CUPOLA_DERIVED(rsqrt, 1 / sqrt(x))
CUPOLA_DERIVED(rcbrt, 1 / cbrt(x))
CUPOLA_DERIVED(sinpi, runner::sinOfHalfTurns(x))
CUPOLA_DERIVED(cospi, runner::sinOfHalfTurns(0.5 - fabs(remainder(x, 2.0))))
CUPOLA_DERIVED(erfinv, runner::inverseErf(x))
CUPOLA_DERIVED(erfcinv, runner::inverseErfc(x))
CUPOLA_DERIVED(normcdf, erfc(-x / sqrt(2.0)) / 2)
CUPOLA_DERIVED(normcdfinv, -sqrt(2.0) * runner::inverseErfc(2 * x))

inline float pow(float x, int y) { return powf(x, y); }
inline float fma(float x, float y, float z) { return fmaf(x, y, z); }
inline float modf(float x, float* whole) { return modff(x, whole); }
inline float ldexp(float x, int exponent) { return ldexpf(x, exponent); }
inline float frexp(float x, int* exponent) { return frexpf(x, exponent); }
inline void sincos(float x, float* sine, float* cosine) { sincosf(x, sine, cosine); }

#define CUPOLA_BOTH_WIDTHS(T, f)                                                             \
  inline T abs(T x) { return fabs(x); }                                                      \
  inline T rhypot##f(T x, T y) { return 1 / hypot(x, y); }                                   \
  inline T norm3d##f(T x, T y, T z) { return hypot(hypot(x, y), z); }                        \
  inline T rnorm3d##f(T x, T y, T z) { return 1 / norm3d##f(x, y, z); }                      \
  inline T nan##f(const char*) { return __builtin_nan(""); }                                 \
  inline void sincospi##f(T x, T* sine, T* cosine) { *sine = sinpi(x), *cosine = cospi(x); } \
  inline bool isnan(T x) { return x != x; }                                                  \
  inline bool isinf(T x) { return __builtin_isinf(x); }                                      \
  inline bool isfinite(T x) { return __builtin_isfinite(x); }                                \
  inline bool signbit(T x) { return __builtin_signbit(x); }
CUPOLA_BOTH_WIDTHS(double, )
CUPOLA_BOTH_WIDTHS(float, f)

inline int abs(int x) { return x < 0 ? -x : x; }
inline long abs(long x) { return x < 0 ? -x : x; }
inline long long abs(long long x) { return x < 0 ? -x : x; }
inline long labs(long x) { return abs(x); }
inline long long llabs(long long x) { return abs(x); }

template <class A, class B, class = runner::Plain<A>, class = runner::Plain<B>>
inline auto min(A a, B b) {
  return b < a || a != a ? b : a;
}
template <class A, class B, class = runner::Plain<A>, class = runner::Plain<B>>
inline auto max(A a, B b) {
  return b > a || a != a ? b : a;
}

#define CUPOLA_FAST(name) \
  inline float __##name(float x) { return name(x); }
CUPOLA_FAST(expf)
CUPOLA_FAST(exp10f)
CUPOLA_FAST(logf)
CUPOLA_FAST(log2f)
CUPOLA_FAST(log10f)
CUPOLA_FAST(sinf)
CUPOLA_FAST(cosf)
CUPOLA_FAST(tanf)
CUPOLA_FAST(tanhf)
inline float __powf(float x, float y) { return powf(x, y); }
inline void __sincosf(float x, float* sine, float* cosine) { sincosf(x, sine, cosine); }
inline float __fdividef(float x, float y) { return x / y; }
inline float fdividef(float x, float y) { return x / y; }
inline float __saturatef(float x) { return fminf(fmaxf(x, 0), 1); }
inline float __frsqrt_rn(float x) { return rsqrtf(x); }
inline float __fmaf_rn(float x, float y, float z) { return fmaf(x, y, z); }
inline double __fma_rn(double x, double y, double z) { return fma(x, y, z); }

#define CUPOLA_NEAREST(T, letter)                         \
  inline T __##letter##add_rn(T x, T y) { return x + y; } \
  inline T __##letter##sub_rn(T x, T y) { return x - y; } \
  inline T __##letter##mul_rn(T x, T y) { return x * y; } \
  inline T __##letter##div_rn(T x, T y) { return x / y; } \
  inline T __##letter##rcp_rn(T x) { return 1 / x; }      \
  inline T __##letter##sqrt_rn(T x) { return sqrt(x); }
CUPOLA_NEAREST(float, f)
CUPOLA_NEAREST(double, d)

#define CUPOLA_CONVERSIONS(Float, name, Integer)                                                  \
  inline Integer __##Float##2##name##_rn(Float x) { return runner::saturate<Integer>(rint(x)); }  \
  inline Integer __##Float##2##name##_rz(Float x) { return runner::saturate<Integer>(x); }        \
  inline Integer __##Float##2##name##_rd(Float x) { return runner::saturate<Integer>(floor(x)); } \
  inline Integer __##Float##2##name##_ru(Float x) { return runner::saturate<Integer>(ceil(x)); }  \
  inline Float __##name##2##Float##_rn(Integer x) { return x; }
CUPOLA_CONVERSIONS(float, int, int)
CUPOLA_CONVERSIONS(float, uint, unsigned)
CUPOLA_CONVERSIONS(float, ll, long long)
CUPOLA_CONVERSIONS(double, int, int)
CUPOLA_CONVERSIONS(double, uint, unsigned)
CUPOLA_CONVERSIONS(double, ll, long long)
inline float __double2float_rn(double x) { return x; }

#define CUPOLA_BITS(Float, name, Integer)                                                \
  inline Integer __##Float##_as_##name(Float x) { return runner::sameBits<Integer>(x); } \
  inline Float __##name##_as_##Float(Integer x) { return runner::sameBits<Float>(x); }
CUPOLA_BITS(float, int, int)
CUPOLA_BITS(float, uint, unsigned)
CUPOLA_BITS(double, longlong, long long)

inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
inline int __clz(int x) { return x ? __builtin_clz(x) : 32; }
inline int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
inline int __ffs(int x) { return __builtin_ffs(x); }
inline int __ffsll(long long x) { return __builtin_ffsll(x); }
inline unsigned long long __brevll(unsigned long long x) {
  unsigned long long reversed = 0;
  for (int i = 0; i < 64; i++) reversed = reversed << 1 | (x >> i & 1);
  return reversed;
}
inline unsigned __brev(unsigned x) { return __brevll(x) >> 32; }
inline int __mulhi(int a, int b) { return static_cast<long long>(a) * b >> 32; }
inline unsigned __umulhi(unsigned a, unsigned b) { return static_cast<unsigned long long>(a) * b >> 32; }
inline long long __mul64hi(long long a, long long b) { return static_cast<__int128>(a) * b >> 64; }
inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
  return static_cast<unsigned __int128>(a) * b >> 64;
}
inline int __mul24(int a, int b) { return unsigned(a << 8 >> 8) * unsigned(b << 8 >> 8); }
inline unsigned __umul24(unsigned a, unsigned b) { return (a & 0xffffff) * (b & 0xffffff); }
inline unsigned __sad(int a, int b, unsigned sum) { return sum + (a > b ? unsigned(a) - b : unsigned(b) - a); }
inline unsigned __usad(unsigned a, unsigned b, unsigned sum) { return sum + (a > b ? a - b : b - a); }
inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
  return (static_cast<unsigned long long>(high) << 32 | low) << (shift & 31) >> 32;
}
inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
  return (static_cast<unsigned long long>(high) << 32 | low) >> (shift & 31);
}
inline unsigned __byte_perm(unsigned low, unsigned high, unsigned picks) {
  unsigned result = 0;
  for (int i = 0; i < 4; i++) result |= ((picks >> 4 * i & 4 ? high : low) >> 8 * (picks >> 4 * i & 3) & 255) << 8 * i;
  return result;
}
