// Math functions of integers and of mixed types, which a placeholder leads to and NVRTC finds ambiguous.
// The runner's prelude has them already.
#pragma once

#ifdef __CUDA_ARCH__

namespace cupola {
template <bool IsClass>
struct BuiltIn {};
template <>
struct BuiltIn<false> {
  using type = double;
};
}  // namespace cupola

#define CUPOLA_MIXED1(name)                                 \
  template <class T>                                        \
  typename cupola::BuiltIn<__is_class(T)>::type name(T x) { \
    return name(double(x));                                 \
  }
#define CUPOLA_MIXED2(name)                                                       \
  template <class A, class B>                                                     \
  typename cupola::BuiltIn<__is_class(A) || __is_class(B)>::type name(A x, B y) { \
    return name(double(x), double(y));                                            \
  }
CUPOLA_MIXED1(sqrt)
CUPOLA_MIXED1(cbrt)
CUPOLA_MIXED1(exp)
CUPOLA_MIXED1(exp2)
CUPOLA_MIXED1(log)
CUPOLA_MIXED1(log2)
CUPOLA_MIXED1(log10)
CUPOLA_MIXED1(log1p)
CUPOLA_MIXED1(sin)
CUPOLA_MIXED1(cos)
CUPOLA_MIXED1(tan)
CUPOLA_MIXED1(tanh)
CUPOLA_MIXED1(floor)
CUPOLA_MIXED1(ceil)
CUPOLA_MIXED1(fabs)
CUPOLA_MIXED2(pow)
CUPOLA_MIXED2(atan2)
CUPOLA_MIXED2(hypot)
CUPOLA_MIXED2(fmod)
CUPOLA_MIXED2(fmin)
CUPOLA_MIXED2(fmax)

template <class A, class B, class = typename cupola::BuiltIn<__is_class(A) || __is_class(B)>::type>
auto min(A a, B b) {
  return b < a || a != a ? b : a;
}
template <class A, class B, class = typename cupola::BuiltIn<__is_class(A) || __is_class(B)>::type>
auto max(A a, B b) {
  return b > a || a != a ? b : a;
}

#endif
