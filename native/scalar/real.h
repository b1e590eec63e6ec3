// Elementwise functions of booleans, integers and floats, under NumPy's names.

namespace cupola::op {

#define CUPOLA_LIBM1(name, c)                      \
  inline float name(float x) { return ::c##f(x); } \
  inline double name(double x) { return ::c(x); }
#define CUPOLA_LIBM2(name, c)                                  \
  inline float name(float x, float y) { return ::c##f(x, y); } \
  inline double name(double x, double y) { return ::c(x, y); }

CUPOLA_LIBM1(sqrt, sqrt)
CUPOLA_LIBM1(cbrt, cbrt)
CUPOLA_LIBM1(exp, exp)
CUPOLA_LIBM1(exp2, exp2)
CUPOLA_LIBM1(expm1, expm1)
CUPOLA_LIBM1(log, log)
CUPOLA_LIBM1(log2, log2)
CUPOLA_LIBM1(log10, log10)
CUPOLA_LIBM1(log1p, log1p)
CUPOLA_LIBM1(sin, sin)
CUPOLA_LIBM1(cos, cos)
CUPOLA_LIBM1(tan, tan)
CUPOLA_LIBM1(arcsin, asin)
CUPOLA_LIBM1(arccos, acos)
CUPOLA_LIBM1(arctan, atan)
CUPOLA_LIBM1(sinh, sinh)
CUPOLA_LIBM1(cosh, cosh)
CUPOLA_LIBM1(tanh, tanh)
CUPOLA_LIBM1(arcsinh, asinh)
CUPOLA_LIBM1(arccosh, acosh)
CUPOLA_LIBM1(arctanh, atanh)
CUPOLA_LIBM1(floor, floor)
CUPOLA_LIBM1(ceil, ceil)
CUPOLA_LIBM1(trunc, trunc)
CUPOLA_LIBM1(rint, rint)
CUPOLA_LIBM1(absolute, fabs)
CUPOLA_LIBM2(power, pow)
CUPOLA_LIBM2(arctan2, atan2)
CUPOLA_LIBM2(hypot, hypot)
CUPOLA_LIBM2(copysign, copysign)
CUPOLA_LIBM2(fmod, fmod)

// Arithmetic

template <class T>
inline T add(T x, T y) {
  if constexpr (same<T, bool>) return x | y;
  else if constexpr (is_float<T>) return x + y;
  else return T(wrapping<T>(x) + wrapping<T>(y));
}

template <class T>
inline T subtract(T x, T y) {
  if constexpr (is_float<T>) return x - y;
  else return T(wrapping<T>(x) - wrapping<T>(y));
}

template <class T>
inline T multiply(T x, T y) {
  if constexpr (same<T, bool>) return x & y;
  else if constexpr (is_float<T>) return x * y;
  else return T(wrapping<T>(x) * wrapping<T>(y));
}

template <class T>
inline T divide(T x, T y) {
  return x / y;
}

template <class T>
inline T negative(T x) {
  if constexpr (is_float<T>) return -x;
  else return subtract(T(0), x);
}

template <class T>
inline T absolute(T x) {
  if constexpr (is_signed<T>) return x < 0 ? negative(x) : x;
  else return x;
}

template <class T>
inline T square(T x) {
  return multiply(x, x);
}

template <class T>
inline T sign(T x) {
  if constexpr (is_float<T> || is_signed<T>) return x > 0 ? T(1) : x < 0 ? T(-1) : x == 0 ? T(0) : x;
  else return x != 0;
}

template <class T>
inline T power(T base, T exponent) {
  T result = 1;
  for (; exponent > 0; exponent >>= 1, base = square(base)) {
    if (exponent & 1) result = multiply(result, base);
  }
  return result;
}

// Takes the divisor's sign, as Python's % does.
template <class T>
inline T remainder(T x, T y) {
  if constexpr (is_float<T>) {
    const T r = fmod(x, y);
    if (y == 0) return r;
    if (r == 0) return copysign(T(0), y);
    return (r < 0) != (y < 0) ? r + y : r;
  } else if constexpr (is_signed<T>) {
    if (y == 0 || y == -1) return 0;
    const T r = x % y;
    return r != 0 && (r < 0) != (y < 0) ? T(r + y) : r;
  } else {
    return y == 0 ? 0 : x % y;
  }
}

// For floats this is the quotient that belongs to the remainder, which floor(x / y) is not.
template <class T>
inline T floor_divide(T x, T y) {
  if constexpr (is_float<T>) {
    if (y == 0) return x / y;
    const T r = fmod(x, y);
    const T q = (x - r) / y - T(r != 0 && (r < 0) != (y < 0));
    if (q == 0) return copysign(T(0), x / y);
    const T below = floor(q);
    return q - below > T(0.5) ? below + 1 : below;
  } else if constexpr (is_signed<T>) {
    if (y == 0) return 0;
    if (y == -1) return negative(x);
    return T(x / y - (x % y != 0 && (x < 0) != (y < 0)));
  } else {
    return y == 0 ? 0 : x / y;
  }
}

// Order. A NaN wins in maximum and minimum.

template <class T>
inline bool equal(T x, T y) {
  return x == y;
}
template <class T>
inline bool less(T x, T y) {
  return x < y;
}
template <class T>
inline bool less_equal(T x, T y) {
  return x <= y;
}

// int64 against uint64 is exact, although their common type is float64.
inline bool equal(int64 x, uint64 y) { return x >= 0 && uint64(x) == y; }
inline bool equal(uint64 x, int64 y) { return equal(y, x); }
inline bool less(int64 x, uint64 y) { return x < 0 || uint64(x) < y; }
inline bool less(uint64 x, int64 y) { return y >= 0 && x < uint64(y); }
inline bool less_equal(int64 x, uint64 y) { return !less(y, x); }
inline bool less_equal(uint64 x, int64 y) { return !less(y, x); }

template <class T>
inline bool isnan(T x) {
  return !equal(x, x);
}
template <class T>
inline bool isinf(T x) {
  if constexpr (is_float<T>) return absolute(x) == infinity<T>();
  else return false;
}
template <class T>
inline bool isfinite(T x) {
  if constexpr (is_float<T>) return absolute(x) < infinity<T>();
  else return true;
}

template <class T>
inline T maximum(T x, T y) {
  return (x > y) | isnan(x) ? x : y;
}
template <class T>
inline T minimum(T x, T y) {
  return (x < y) | isnan(x) ? x : y;
}

template <class T>
inline T where(bool condition, T x, T y) {
  return condition ? x : y;
}

// Logic and bits

inline bool logical_and(bool x, bool y) { return x & y; }
inline bool logical_or(bool x, bool y) { return x | y; }
inline bool logical_xor(bool x, bool y) { return x ^ y; }
inline bool logical_not(bool x) { return !x; }

template <class T>
inline T bitwise_and(T x, T y) {
  return x & y;
}
template <class T>
inline T bitwise_or(T x, T y) {
  return x | y;
}
template <class T>
inline T bitwise_xor(T x, T y) {
  return x ^ y;
}
template <class T>
inline T invert(T x) {
  if constexpr (same<T, bool>) return !x;
  else return T(~x);
}

template <class T>
inline T left_shift(T x, T count) {
  return wrapping<T>(count) < 8 * sizeof(T) ? T(wrapping<T>(x) << count) : T(0);
}
template <class T>
inline T right_shift(T x, T count) {
  if (wrapping<T>(count) < 8 * sizeof(T)) return T(x >> count);
  return is_signed<T> ? T(x >> (8 * sizeof(T) - 1)) : T(0);
}

}  // namespace cupola::op
