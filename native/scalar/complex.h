// Elementwise functions of complex numbers. Special values follow C99's Annex G, as NumPy's do.

namespace cupola::op {

template <class T>
inline T real(complex<T> z) {
  return z.re;
}
template <class T>
inline T imag(complex<T> z) {
  return z.im;
}
template <class T>
inline complex<T> make_complex(T re, T im) {
  return {re, im};
}
template <class T>
inline complex<T> conjugate(complex<T> z) {
  return {z.re, -z.im};
}
template <class T>
inline complex<T> negative(complex<T> z) {
  return {-z.re, -z.im};
}
template <class T>
inline T absolute(complex<T> z) {
  return hypot(z.re, z.im);
}
template <class T>
inline complex<T> add(complex<T> a, complex<T> b) {
  return {a.re + b.re, a.im + b.im};
}
template <class T>
inline complex<T> subtract(complex<T> a, complex<T> b) {
  return {a.re - b.re, a.im - b.im};
}
template <class T>
inline complex<T> multiply(complex<T> a, complex<T> b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}
template <class T>
inline complex<T> square(complex<T> z) {
  return multiply(z, z);
}

// Smith's method: dividing through by the larger part of b avoids needless overflow.
template <class T>
inline complex<T> divide(complex<T> a, complex<T> b) {
  if (b.re == 0 && b.im == 0) return {a.re / absolute(b.re), a.im / absolute(b.im)};
  if (absolute(b.re) >= absolute(b.im)) {
    const T ratio = b.im / b.re, scale = 1 / (b.re + b.im * ratio);
    return {(a.re + a.im * ratio) * scale, (a.im - a.re * ratio) * scale};
  }
  const T ratio = b.re / b.im, scale = 1 / (b.im + b.re * ratio);
  return {(a.re * ratio + a.im) * scale, (a.im * ratio - a.re) * scale};
}

// Order is by real part, then by imaginary part.

template <class T>
inline bool isnan(complex<T> z) {
  return isnan(z.re) | isnan(z.im);
}
template <class T>
inline bool isinf(complex<T> z) {
  return isinf(z.re) | isinf(z.im);
}
template <class T>
inline bool isfinite(complex<T> z) {
  return isfinite(z.re) & isfinite(z.im);
}
template <class T>
inline bool equal(complex<T> a, complex<T> b) {
  return (a.re == b.re) & (a.im == b.im);
}
template <class T>
inline bool less(complex<T> a, complex<T> b) {
  return (a.re < b.re && !isnan(a.im) && !isnan(b.im)) || (a.re == b.re && a.im < b.im);
}
template <class T>
inline bool less_equal(complex<T> a, complex<T> b) {
  return less(a, b) || equal(a, b);
}
template <class T>
inline complex<T> maximum(complex<T> a, complex<T> b) {
  return isnan(a) || less_equal(b, a) ? a : b;
}
template <class T>
inline complex<T> minimum(complex<T> a, complex<T> b) {
  return isnan(a) || less_equal(a, b) ? a : b;
}
template <class A, class B>
inline bool not_equal(A x, B y) {
  return !equal(x, y);
}
template <class A, class B>
inline bool greater(A x, B y) {
  return less(y, x);
}
template <class A, class B>
inline bool greater_equal(A x, B y) {
  return less_equal(y, x);
}

template <class T>
inline T fmax(T x, T y) {
  return less_equal(y, x) | isnan(y) ? x : y;
}
template <class T>
inline T fmin(T x, T y) {
  return less_equal(x, y) | isnan(y) ? x : y;
}

// Whether x displaces `best` in argmax or argmin, where the first NaN wins.
template <bool Largest, class T>
inline bool displaces(T x, T best) {
  return (!isnan(best)) & (isnan(x) | (Largest ? less(best, x) : less(x, best)));
}

template <class T>
inline complex<T> sign(complex<T> z) {
  if (isinf(z.re) != isinf(z.im)) {
    return isinf(z.re) ? complex<T>{sign(z.re), 0} : complex<T>{0, sign(z.im)};
  }
  if (isinf(z.re)) return {not_a_number<T>(), not_a_number<T>()};
  const T length = absolute(z);
  return length == 0 ? complex<T>{0, 0} : complex<T>{z.re / length, z.im / length};
}

template <class T>
inline complex<T> sqrt(complex<T> z) {
  if (isinf(z.im)) return {infinity<T>(), z.im};
  if (z.re == 0 && z.im == 0) return {0, z.im};
  // An even power of two moves extreme values to where hypot neither overflows nor loses bits.
  const T size = maximum(absolute(z.re), absolute(z.im));
  const T scale = size > T(0x1p100) ? T(0x1p-2) : size < T(0x1p-100) ? T(0x1p30) : T(1);
  const T re = absolute(z.re) * scale * scale, im = z.im * scale * scale;
  const T large = isinf(re) ? re : sqrt((re + hypot(re, im)) / 2) / scale;
  const T small = absolute(z.im) / (2 * large);
  return z.re >= 0 ? complex<T>{large, copysign(small, z.im)} : complex<T>{small, copysign(large, z.im)};
}

// factor * scale * e^x, which may be finite although e^x is not.
template <class T>
inline T times_exp(T factor, T x, T scale = 1) {
  const T root = exp(x / 2);
  return root * factor * (root * scale);
}

template <class T>
inline complex<T> exp(complex<T> z) {
  if (z.im == 0) return {exp(z.re), z.im};
  if (isinf(z.re) && !isfinite(z.im)) {
    return z.re < 0 ? complex<T>{0, 0} : complex<T>{z.re, not_a_number<T>()};
  }
  const T length = exp(z.re);
  if (!isinf(length)) return {length * cos(z.im), length * sin(z.im)};
  return {times_exp(cos(z.im), z.re), times_exp(sin(z.im), z.re)};
}

template <class T>
inline complex<T> exp2(complex<T> z) {
  const complex<T> turn = {0, z.im * T(ln_2)};
  const T length = exp2(z.re);
  if (isinf(length) || !isfinite(z)) return exp(complex<T>{z.re * T(ln_2), turn.im});
  return {length * cos(turn.im), length * sin(turn.im)};
}

template <class T>
inline complex<T> expm1(complex<T> z) {
  const T half = sin(z.im / 2);
  return {expm1(z.re) * cos(z.im) - 2 * half * half, exp(z.re) * sin(z.im)};
}

template <class T>
inline complex<T> log(complex<T> z) {
  const T large = maximum(absolute(z.re), absolute(z.im));
  const T small = minimum(absolute(z.re), absolute(z.im));
  const T angle = arctan2(z.im, z.re);
  if (large > T(0.7) && large < T(1.5)) {
    return {log1p((large - 1) * (large + 1) + small * small) / 2, angle};
  }
  const T scale = large > T(0x1p100) ? T(0.5) : large < T(0x1p-100) ? T(0x1p60) : T(1);
  return {log(hypot(z.re * scale, z.im * scale)) - log(scale), angle};
}

template <class T>
inline complex<T> log2(complex<T> z) {
  const complex<T> w = log(z);
  return {w.re * T(log2_e), w.im * T(log2_e)};
}
template <class T>
inline complex<T> log10(complex<T> z) {
  const complex<T> w = log(z);
  return {w.re * T(log10_e), w.im * T(log10_e)};
}
template <class T>
inline complex<T> log1p(complex<T> z) {
  if (!(absolute(z.re) < T(0.25) && absolute(z.im) < T(0.5))) return log(complex<T>{1 + z.re, z.im});
  return {log1p(z.re * (2 + z.re) + z.im * z.im) / 2, arctan2(z.im, 1 + z.re)};
}

template <class T>
inline complex<T> power(complex<T> a, complex<T> b) {
  if (b.re == 0 && b.im == 0) return {1, 0};
  if (a.re == 0 && a.im == 0) {
    return b.re > 0 ? complex<T>{0, 0} : complex<T>{not_a_number<T>(), not_a_number<T>()};
  }
  if (b.im != 0 || b.re != trunc(b.re) || absolute(b.re) >= 100) return exp(multiply(b, log(a)));
  complex<T> result = a;
  for (int n = int(absolute(b.re)) - 1; n > 0; n >>= 1, a = square(a)) {
    if (n & 1) result = multiply(result, a);
  }
  return b.re < 0 ? divide(complex<T>{1, 0}, result) : result;
}

template <class T>
inline complex<T> sinh(complex<T> z) {
  if (z.im == 0) return {sinh(z.re), z.im};
  if (!isfinite(z.im) && (z.re == 0 || isinf(z.re))) return {z.re, not_a_number<T>()};
  const T x = absolute(z.re);
  if (x > 80) return {times_exp(cos(z.im), x, copysign(T(0.5), z.re)), times_exp(sin(z.im), x, T(0.5))};
  return {sinh(z.re) * cos(z.im), cosh(z.re) * sin(z.im)};
}

template <class T>
inline complex<T> cosh(complex<T> z) {
  if (z.im == 0) return {cosh(z.re), copysign(T(1), z.re) * z.im};
  if (!isfinite(z.im) && z.re == 0) return {not_a_number<T>(), 0};
  if (!isfinite(z.im) && isinf(z.re)) return {infinity<T>(), not_a_number<T>()};
  const T x = absolute(z.re);
  if (x > 80) return {times_exp(cos(z.im), x, T(0.5)), times_exp(sin(z.im), x, copysign(T(0.5), z.re))};
  return {cosh(z.re) * cos(z.im), sinh(z.re) * sin(z.im)};
}

// Kahan's formula, which stays accurate near the poles.
template <class T>
inline complex<T> tanh(complex<T> z) {
  if (z.im == 0) return {tanh(z.re), z.im};
  if (isinf(z.re) && !isfinite(z.im)) return {copysign(T(1), z.re), 0};
  if (!isfinite(z.im)) return {z.re == 0 ? z.re : not_a_number<T>(), not_a_number<T>()};
  if (absolute(z.re) > (sizeof(T) == 4 ? 11 : 22)) {
    return {copysign(T(1), z.re), 4 * sin(z.im) * cos(z.im) * exp(-2 * absolute(z.re))};
  }
  const T t = tan(z.im), s = sinh(z.re), secant2 = 1 + t * t, scale = 1 + secant2 * s * s;
  return {secant2 * sqrt(1 + s * s) * s / scale, t / scale};
}

template <class T>
inline complex<T> sin(complex<T> z) {
  const complex<T> w = sinh(complex<T>{-z.im, z.re});
  return {w.im, -w.re};
}
template <class T>
inline complex<T> cos(complex<T> z) {
  return cosh(complex<T>{-z.im, z.re});
}
template <class T>
inline complex<T> tan(complex<T> z) {
  const complex<T> w = tanh(complex<T>{-z.im, z.re});
  return {w.im, -w.re};
}

// The inverse functions use Kahan's formulas, from "Branch Cuts for Complex Elementary Functions".

// Whether 1 is lost beside z squared, or z squared beside 1.
template <class T>
inline bool is_huge(complex<T> z) {
  return absolute(z.re) > T(0x1p30) || absolute(z.im) > T(0x1p30);
}
template <class T>
inline bool is_tiny(complex<T> z) {
  return absolute(z.re) < T(0x1p-30) && absolute(z.im) < T(0x1p-30);
}

template <class T>
inline complex<T> arcsin(complex<T> z) {
  if (is_huge(z)) return {arctan2(z.re, absolute(z.im)), copysign(log(z).re + T(ln_2), z.im)};
  if (is_tiny(z) || (z.re == 0 && isnan(z.im))) return z;
  const complex<T> a = sqrt(complex<T>{1 - z.re, -z.im}), b = sqrt(complex<T>{1 + z.re, z.im});
  return {arctan2(z.re, a.re * b.re - a.im * b.im), arcsinh(a.re * b.im - a.im * b.re)};
}

template <class T>
inline complex<T> arccos(complex<T> z) {
  if (is_huge(z)) return {arctan2(absolute(z.im), z.re), -copysign(log(z).re + T(ln_2), z.im)};
  if (is_tiny(z) || (z.re == 0 && isnan(z.im))) return {T(half_pi) - z.re, -z.im};
  const complex<T> a = sqrt(complex<T>{1 - z.re, -z.im}), b = sqrt(complex<T>{1 + z.re, z.im});
  return {2 * arctan2(a.re, b.re), arcsinh(b.re * a.im - b.im * a.re)};
}

template <class T>
inline complex<T> arctanh(complex<T> z) {
  const T x = absolute(z.re), y = absolute(z.im);
  if (is_tiny(z) || (x == 0 && isnan(y))) return z;
  complex<T> w;
  if (is_huge(z)) {
    const T half = hypot(x / 2, y / 2);
    if (isinf(half)) w = {0, isnan(y) ? y : T(half_pi)};
    else w = {x / half / half / 4, T(half_pi) - y / half / half / 4};
  } else if (x == 1 && y < T(0x1p-30)) {
    w = {(T(ln_2) - log(y)) / 2, y == 0 ? y : T(half_pi) / 2 + y / 4};
  } else {
    w = {log1p(4 * x / ((1 - x) * (1 - x) + y * y)) / 4, arctan2(2 * y, (1 - x) * (1 + x) - y * y) / 2};
  }
  return {copysign(w.re, z.re), copysign(w.im, z.im)};
}

template <class T>
inline complex<T> arccosh(complex<T> z) {
  const complex<T> w = arccos(z);
  return {absolute(w.im), copysign(w.re, z.im)};
}
template <class T>
inline complex<T> arcsinh(complex<T> z) {
  const complex<T> w = arcsin(complex<T>{z.im, z.re});
  return {w.im, w.re};
}
template <class T>
inline complex<T> arctan(complex<T> z) {
  const complex<T> w = arctanh(complex<T>{z.im, z.re});
  return {w.im, w.re};
}

}  // namespace cupola::op
