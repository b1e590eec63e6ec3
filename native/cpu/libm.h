// Declares the C math library for code that avoids standard headers. With CUPOLA_LIBMVEC, the
// glibc minor version, loops call glibc's vector forms.
#pragma once

#define CUPOLA_VECTOR __attribute__((simd("notinbranch")))
#if CUPOLA_LIBMVEC >= 22
#define CUPOLA_SINCE_22 CUPOLA_VECTOR
#else
#define CUPOLA_SINCE_22
#endif
#if CUPOLA_LIBMVEC >= 35
#define CUPOLA_SINCE_35 CUPOLA_VECTOR
#else
#define CUPOLA_SINCE_35
#endif

#define CUPOLA_DECLARE1(name, vector)  \
  vector double name(double) noexcept; \
  vector float name##f(float) noexcept;
#define CUPOLA_DECLARE2(name, vector)          \
  vector double name(double, double) noexcept; \
  vector float name##f(float, float) noexcept;

// clang-format off
#define CUPOLA_LIBM(ONE, TWO)                                                                   \
  ONE(exp, CUPOLA_SINCE_22) ONE(log, CUPOLA_SINCE_22) ONE(sin, CUPOLA_SINCE_22)                 \
  ONE(cos, CUPOLA_SINCE_22) TWO(pow, CUPOLA_SINCE_22) ONE(cbrt, CUPOLA_SINCE_35)                \
  ONE(exp2, CUPOLA_SINCE_35) ONE(expm1, CUPOLA_SINCE_35) ONE(log2, CUPOLA_SINCE_35)             \
  ONE(log10, CUPOLA_SINCE_35) ONE(log1p, CUPOLA_SINCE_35) ONE(tan, CUPOLA_SINCE_35)             \
  ONE(asin, CUPOLA_SINCE_35) ONE(acos, CUPOLA_SINCE_35) ONE(atan, CUPOLA_SINCE_35)              \
  ONE(sinh, CUPOLA_SINCE_35) ONE(cosh, CUPOLA_SINCE_35) ONE(tanh, CUPOLA_SINCE_35)              \
  ONE(asinh, CUPOLA_SINCE_35) ONE(acosh, CUPOLA_SINCE_35) ONE(atanh, CUPOLA_SINCE_35)           \
  TWO(atan2, CUPOLA_SINCE_35) TWO(hypot, CUPOLA_SINCE_35) ONE(erf, CUPOLA_SINCE_35)             \
  ONE(erfc, CUPOLA_SINCE_35) ONE(sqrt, ) ONE(floor, ) ONE(ceil, ) ONE(trunc, ) ONE(rint, )      \
  ONE(round, ) ONE(fabs, ) ONE(tgamma, ) ONE(lgamma, ) TWO(copysign, ) TWO(fmod, ) TWO(fmin, )  \
  TWO(fmax, ) TWO(nextafter, )
// clang-format on

extern "C" {
CUPOLA_LIBM(CUPOLA_DECLARE1, CUPOLA_DECLARE2)
double ldexp(double, int) noexcept;
float ldexpf(float, int) noexcept;
double frexp(double, int*) noexcept;
float frexpf(float, int*) noexcept;
}
